//! The `kaas_aks_cluster` data source: the part of the resource's table that azurerm's data source shows.

use async_trait::async_trait;

use super::access::{Access, ClusterIdentity, EntraAccess, Kubeconfigs, ServicePrincipal, WindowsProfile};
use super::addons::{AciConnector, Addons};
use super::document;
use super::network::{NetworkProfile, Networking};
use super::table::Cluster;
use crate::azure::aks::pool::PoolFacts;
use crate::azure::aks::{CLUSTERS, READ_TIMEOUT};
use crate::azure::arm::{Azure, InGroup, Placement};
use crate::azure::fields::only;
use crate::provider::{Cloud, DataSource, Spec};
use crate::runtime::{Context, Result};
use crate::schema::{Block, Field, Json, Key, Object, Table};

/// Looks up an AKS cluster.
#[derive(Block)]
struct ClusterView {
    #[attr(flatten)]
    address: InGroup,
    /// Every pool of the cluster.
    #[attr(output, api("properties.agentPoolProfiles"))]
    agent_pool_profile: Vec<AgentPoolProfile>,
    #[attr(flatten, view, adjust(keep_shown))]
    cluster: Cluster,
    #[attr(flatten)]
    kubeconfigs: Kubeconfigs,
}

#[derive(Block)]
struct AgentPoolProfile {
    /// Name of the pool.
    name: String,
    /// Number of nodes in the pool.
    count: i64,
    /// How the nodes are grouped in Azure.
    r#type: String,
    #[attr(flatten)]
    facts: PoolFacts,
}

const ENTRA: Key = Access::AZURE_ACTIVE_DIRECTORY_ROLE_BASED_ACCESS_CONTROL.any();

const SHOWN_WHOLE: &[Key] = &[
    Access::API_SERVER_AUTHORIZED_IP_RANGES.any(),
    Access::DNS_PREFIX.any(),
    Access::FQDN.any(),
    Access::IDENTITY.any(),
    Access::KUBELET_IDENTITY.any(),
    Access::LINUX_PROFILE.any(),
    Access::PRIVATE_CLUSTER_ENABLED.any(),
    Access::PRIVATE_FQDN.any(),
    Access::ROLE_BASED_ACCESS_CONTROL_ENABLED.any(),
    Addons::AZURE_POLICY_ENABLED.any(),
    Addons::HTTP_APPLICATION_ROUTING_ENABLED.any(),
    Addons::HTTP_APPLICATION_ROUTING_ZONE_NAME.any(),
    Addons::INGRESS_APPLICATION_GATEWAY.any(),
    Addons::KEY_VAULT_SECRETS_PROVIDER.any(),
    Addons::OMS_AGENT.any(),
    Addons::OPEN_SERVICE_MESH_ENABLED.any(),
    Cluster::BOOTSTRAP_PROFILE.any(),
    Cluster::CURRENT_KUBERNETES_VERSION.any(),
    Cluster::DISK_ENCRYPTION_SET_ID.any(),
    Cluster::KEY_MANAGEMENT_SERVICE.any(),
    Cluster::KUBERNETES_VERSION.any(),
    Cluster::MICROSOFT_DEFENDER.any(),
    Cluster::NODE_RESOURCE_GROUP.any(),
    Cluster::NODE_RESOURCE_GROUP_ID.any(),
    Cluster::OIDC_ISSUER_ENABLED.any(),
    Cluster::OIDC_ISSUER_URL.any(),
    Cluster::SERVICE_MESH_PROFILE.any(),
    Cluster::STORAGE_PROFILE.any(),
    Placement::LOCATION.any(),
    Placement::TAGS.any(),
];

const SHOWN_IN_PART: &[(Key, &[Key])] = &[
    (Addons::ACI_CONNECTOR_LINUX.any(), &[AciConnector::SUBNET_NAME.any()]),
    (Access::SERVICE_PRINCIPAL.any(), &[ServicePrincipal::CLIENT_ID.any()]),
    (Access::WINDOWS_PROFILE.any(), &[WindowsProfile::ADMIN_USERNAME.any()]),
    (
        ENTRA,
        &[
            EntraAccess::ADMIN_GROUP_OBJECT_IDS.any(),
            EntraAccess::AZURE_RBAC_ENABLED.any(),
            EntraAccess::MANAGED.any(),
            EntraAccess::TENANT_ID.any(),
        ],
    ),
    (
        Networking::NETWORK_PROFILE.any(),
        &[
            NetworkProfile::DNS_SERVICE_IP.any(),
            NetworkProfile::DOCKER_BRIDGE_CIDR.any(),
            NetworkProfile::LOAD_BALANCER_SKU.any(),
            NetworkProfile::NETWORK_PLUGIN.any(),
            NetworkProfile::NETWORK_POLICY.any(),
            NetworkProfile::OUTBOUND_TYPE.any(),
            NetworkProfile::POD_CIDR.any(),
            NetworkProfile::SERVICE_CIDR.any(),
        ],
    ),
];

fn keep_shown(table: &mut Table) {
    let shown: Vec<_> = SHOWN_WHOLE.iter().copied().chain(SHOWN_IN_PART.iter().map(|(block, _)| *block)).collect();
    only(table, &shown);
    for (block, keys) in SHOWN_IN_PART {
        table.at(*block).kind.table_mut().into_iter().for_each(|inner| only(inner, keys));
    }
    // Configurations index this one, which a set would not allow.
    table.at(Access::IDENTITY.dot(ClusterIdentity::IDENTITY_IDS)).kind = Vec::<String>::kind();
    // These two show what the API says, `msi` and `none` included.
    table.at(Access::SERVICE_PRINCIPAL).present(Json::is_object);
    table.at(Networking::NETWORK_PROFILE.dot(NetworkProfile::NETWORK_POLICY)).api.codec = None;
    table.each(&|row| row.deprecated = None);
}

pub struct ClusterSource(pub Cloud<Azure>);

#[async_trait]
impl DataSource for ClusterSource {
    fn spec(&self) -> Spec {
        Spec {
            timeouts: READ_TIMEOUT,
            ..Spec::new("kaas_aks_cluster", "azurerm_kubernetes_cluster", ClusterView::table)
        }
    }

    async fn read(&self, cx: &Context, object: &mut Object) -> Result<Json> {
        CLUSTERS.locate(&self.0, cx, object).await?;
        document::gather(&CLUSTERS.remote(&self.0, cx, object)?, object, document::Maintenance::Skip).await
    }
}
