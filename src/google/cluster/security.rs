//! Who may use a cluster, what may run on it, and how its data is encrypted.

use super::mode::ClusterMode;
use crate::google::calls::{Calls, LEGACY_ABAC};
use crate::google::fields::*;
use crate::google::pool::hardware::ConfidentialNodes;
use crate::schema::{ApiPath, Block, Json, Object, Restart, Secret, Set, Value};

const OFF: &str = r#"{"enabled": false}"#;

#[derive(Block)]
pub struct Security {
    /// The cluster's certificate authority, and a client certificate if one is asked for.
    #[attr(computed, force_new)]
    pub master_auth: Option<MasterAuth>,
    /// Whether the legacy authorizer grants broad rights beside RBAC and IAM.
    #[attr(default(false), api("legacyAbac.enabled"), sent_by(LEGACY_ABAC, "enabled"))]
    #[attr(guard_if(turned_on), restarts(Restart::ControlPlane))]
    pub enable_legacy_abac: bool,
    /// What requests without credentials can reach.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub anonymous_authentication_config: Option<AnonymousAuthentication>,
    /// Whether roles can be bound to groups that hold everybody.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub rbac_binding_config: Option<RbacBindings>,
    /// Lets RBAC name Google Groups.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub authenticator_groups_config: Option<AuthenticatorGroups>,
    /// Lets users sign in through an external OIDC provider.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub identity_service_config: Option<IdentityService>,
    /// Lets Kubernetes service accounts act as IAM principals.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub workload_identity_config: Option<WorkloadIdentity>,
    /// Issues mutual TLS certificates to workloads. It needs Workload Identity.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub mesh_certificates: Option<MeshCertificates>,
    /// Lets workloads reach Google's services over ALTS. It needs Workload Identity.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub workload_alts_config: Option<WorkloadAlts>,

    /// Whether nodes must prove their identity to join.
    #[attr(default(true), conflicts(ClusterMode::ENABLE_AUTOPILOT), api("shieldedNodes.enabled"))]
    #[attr(desired_as("desiredShieldedNodes.enabled"))]
    #[attr(guard_if(turned_off), restarts(Restart::AllPools))]
    pub enable_shielded_nodes: bool,
    /// Encrypts the memory of every node.
    #[attr(computed, force_new)]
    pub confidential_nodes: Option<ConfidentialNodes>,
    /// Admits only images that a policy allows. To stop, set `evaluation_mode` to `DISABLED`.
    #[attr(desired, clear(OFF), kept_if(omitted_while_off, OMITTED_WHILE_OFF))]
    #[attr(restarts(Restart::ControlPlane))]
    pub binary_authorization: Option<BinaryAuthorization>,
    /// Pod security policies, which Kubernetes had until 1.25.
    #[attr(always, desired, restarts(Restart::ControlPlane))]
    pub pod_security_policy_config: Option<Protection>,
    /// Scans of the cluster's configuration and images.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub security_posture_config: Option<SecurityPosture>,
    /// The beta form of `security_posture_config`.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub protect_config: Option<Protect>,

    /// Whether Autopilot pods may have the `NET_ADMIN` capability.
    #[attr(zero_is_unset, guard_if(turned_on), api("autopilot.workloadPolicyConfig.allowNetAdmin"))]
    #[attr(desired_as("desiredAutopilotWorkloadPolicyConfig.allowNetAdmin"))]
    #[attr(restarts(Restart::ControlPlane))]
    pub allow_net_admin: Option<bool>,
    /// Where allowlists for privileged Autopilot workloads may come from. `[""]` allows none.
    #[attr(absent(["gke://*"]), pattern("(gke|gs)://.+", "a path that starts with gke:// or gs://"))]
    #[attr(api("autopilot.privilegedAdmissionConfig.allowlistPaths"))]
    #[attr(desired_as("desiredPrivilegedAdmissionConfig.allowlistPaths"), guard_if(gains_an_item))]
    #[attr(restarts(Restart::ControlPlane))]
    pub autopilot_privileged_admission: Vec<String>,
    /// Autopilot's restrictions, for a cluster that runs Autopilot workloads.
    #[attr(computed, api("autopilot.clusterPolicyConfig"), desired, restarts(Restart::ControlPlane))]
    pub autopilot_cluster_policy_config: Option<AutopilotPolicy>,

    /// Encrypts Kubernetes secrets with a key of your own.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub database_encryption: Option<DatabaseEncryption>,
    /// Your own authorities and keys for the control plane.
    #[attr(desired, present(has_members), restarts(Restart::ControlPlane))]
    pub user_managed_keys_config: Option<UserManagedKeys>,
    /// Mounts Secret Manager secrets into pods.
    #[attr(always, desired, clear(OFF), kept_if(omitted_while_off, OMITTED_WHILE_OFF))]
    #[attr(restarts(Restart::Nothing))]
    pub secret_manager_config: Option<Secrets>,
    /// Copies Secret Manager secrets into Kubernetes secrets.
    #[attr(always, desired, clear(OFF), kept_if(omitted_while_off, OMITTED_WHILE_OFF))]
    #[attr(restarts(Restart::Nothing))]
    pub secret_sync_config: Option<Secrets>,
}

#[derive(Block)]
pub struct MasterAuth {
    /// Whether GKE issues a client certificate.
    #[attr(always)]
    pub client_certificate_config: ClientCertificate,
    /// The cluster's certificate authority, as PEM in base64.
    #[attr(output)]
    pub cluster_ca_certificate: String,
    /// The client certificate, as PEM in base64.
    #[attr(output)]
    pub client_certificate: String,
    /// Private key of the client certificate, as PEM in base64.
    #[attr(output, credential)]
    pub client_key: Secret,
}

#[derive(Block)]
pub struct ClientCertificate {
    /// Whether GKE issues a client certificate. It cannot be revoked, so a token is the safer way in.
    #[attr(read_with(|_, cluster| cluster["masterAuth"]["clientCertificate"].is_string().into()))]
    pub issue_client_certificate: bool,
}

#[derive(Block)]
pub struct AnonymousAuthentication {
    /// What requests without credentials can reach. `LIMITED` leaves them only the health checks.
    #[attr(one_of(&["ENABLED", "LIMITED"]), guard_if(|_, after| after.as_str() == Some("ENABLED")))]
    pub mode: String,
}

#[derive(Block)]
pub struct RbacBindings {
    /// Whether roles can be bound to `system:authenticated`, which holds every Google account.
    #[attr(default(false), guard_if(turned_on))]
    pub enable_insecure_binding_system_authenticated: bool,
    /// Whether roles can be bound to `system:unauthenticated` and `system:anonymous`.
    #[attr(default(false), guard_if(turned_on))]
    pub enable_insecure_binding_system_unauthenticated: bool,
}

#[derive(Block)]
pub struct AuthenticatorGroups {
    /// Google Group that holds the groups which RBAC may name: `gke-security-groups@` at your domain. An empty string
    /// turns the feature off.
    #[attr(guard, write_with(write_security_group))]
    pub security_group: String,
}

fn write_security_group(block: &Object, groups: &mut Json) {
    let group = block.get(AuthenticatorGroups::SECURITY_GROUP);
    groups["enabled"] = group.is_some().into();
    ApiPath::parse("securityGroup").put(groups, group.into());
}

#[derive(Block)]
pub struct IdentityService {
    /// Whether users can sign in through an external OIDC provider.
    #[attr(guard_if(turned_on))]
    pub enabled: Option<bool>,
}

#[derive(Block)]
pub struct WorkloadIdentity {
    /// The workload identity pool, `PROJECT.svc.id.goog`. A block without one turns Workload Identity off.
    #[attr(guard)]
    pub workload_pool: Option<String>,
}

#[derive(Block)]
pub struct MeshCertificates {
    /// Whether workloads are issued mutual TLS certificates.
    pub enable_certificates: bool,
}

#[derive(Block)]
pub struct WorkloadAlts {
    /// Whether workloads can reach Google's services over ALTS.
    pub enable_alts: bool,
}

#[derive(Block)]
pub struct BinaryAuthorization {
    /// Whether the project's Binary Authorization policy is enforced. The modes with `POLICY_BINDINGS` need those
    /// bindings in `api_overlay`.
    #[attr(computed, one_of(EVALUATION_MODES), guard_if(stops_enforcing), moves_with(Self::ENABLED))]
    pub evaluation_mode: Option<Choice>,
    /// Whether Binary Authorization is enforced, in the form that came before `evaluation_mode`.
    #[attr(conflicts(Self::EVALUATION_MODE), conflicts(ClusterMode::ENABLE_AUTOPILOT))]
    #[attr(deprecated("Write evaluation_mode instead."), write_with(write_older_switch))]
    #[attr(guard_if(turned_off))]
    pub enabled: Option<bool>,
}

const EVALUATION_MODES: &[&str] = &[
    "DISABLED",
    "PROJECT_SINGLETON_POLICY_ENFORCE",
    "POLICY_BINDINGS",
    "POLICY_BINDINGS_AND_PROJECT_SINGLETON_POLICY_ENFORCE",
];

fn stops_enforcing(before: &Value, after: &Value) -> bool {
    let enforces = |mode: &Value| mode.as_str().is_some_and(|mode| mode.ends_with("_ENFORCE"));
    enforces(before) && !enforces(after)
}

/// GKE ignores the switch beside a mode, so the live mode goes unless it is written too.
fn write_older_switch(block: &Object, authorization: &mut Json) {
    authorization["enabled"] = block.has(BinaryAuthorization::ENABLED).into();
    ApiPath::parse("evaluationMode").put(authorization, block.get(BinaryAuthorization::EVALUATION_MODE).into());
}

#[derive(Block)]
pub struct SecurityPosture {
    /// How thoroughly the configuration of workloads is audited.
    #[attr(computed, one_of(&["DISABLED", "BASIC", "ENTERPRISE", "MODE_UNSPECIFIED"]))]
    pub mode: Option<OpenChoice>,
    /// How thoroughly running images are scanned for known vulnerabilities.
    #[attr(computed, one_of(VULNERABILITY_MODES))]
    pub vulnerability_mode: Option<OpenChoice>,
}

const VULNERABILITY_MODES: &[&str] =
    &["VULNERABILITY_DISABLED", "VULNERABILITY_BASIC", "VULNERABILITY_ENTERPRISE", "VULNERABILITY_MODE_UNSPECIFIED"];

#[derive(Block)]
pub struct Protect {
    /// Audits of workloads' configuration.
    #[attr(computed)]
    pub workload_config: Option<WorkloadAudit>,
    /// Whether running images are scanned for known vulnerabilities: `DISABLED` or `BASIC`.
    #[attr(computed)]
    pub workload_vulnerability_mode: Option<OpenChoice>,
}

#[derive(Block)]
pub struct WorkloadAudit {
    /// Whether the configuration of workloads is audited: `DISABLED` or `BASIC`.
    pub audit_mode: Choice,
}

#[derive(Block)]
pub struct AutopilotPolicy {
    /// Whether Standard pools are forbidden.
    #[attr(guard_if(turned_off))]
    pub no_standard_node_pools: Option<bool>,
    /// Whether impersonating system users is forbidden.
    #[attr(guard_if(turned_off))]
    pub no_system_impersonation: Option<bool>,
    /// Whether changing the system's namespaces is forbidden.
    #[attr(guard_if(turned_off))]
    pub no_system_mutation: Option<bool>,
    /// Whether admission webhooks that could break the system are forbidden.
    #[attr(guard_if(turned_off))]
    pub no_unsafe_webhooks: Option<bool>,
}

#[derive(Block)]
pub struct DatabaseEncryption {
    /// Whether Kubernetes secrets are encrypted with `key_name`. From 1.35, GKE encrypts all objects under either
    /// spelling of encryption.
    #[attr(one_of(&["ENCRYPTED", "ALL_OBJECTS_ENCRYPTION_ENABLED", "DECRYPTED"]))]
    #[attr(same(|written, live| written.contains("ENCRYPT") && live.contains("ENCRYPT")))]
    #[attr(guard_if(|_, after| after.as_str() == Some("DECRYPTED")))]
    pub state: String,
    /// Cloud KMS key that encrypts the secrets, in the cluster's region.
    #[attr(guard_if(removed))]
    pub key_name: Option<String>,
}

#[derive(Block)]
pub struct UserManagedKeys {
    /// Certificate Authority Service pool that holds the cluster's own authority.
    #[attr(force_new, guard_if(removed))]
    pub cluster_ca: Option<String>,
    /// Certificate Authority Service pool that holds the authority for extension API servers.
    #[attr(force_new, guard_if(removed))]
    pub aggregation_ca: Option<String>,
    /// Certificate Authority Service pool that holds the authority for traffic from the API server to etcd.
    #[attr(force_new, guard_if(removed))]
    pub etcd_api_ca: Option<String>,
    /// Certificate Authority Service pool that holds the authority for traffic between etcd's members.
    #[attr(force_new, guard_if(removed))]
    pub etcd_peer_ca: Option<String>,
    /// Cloud KMS key for the control plane's disks.
    #[attr(guard_if(removed))]
    pub control_plane_disk_encryption_key: Option<String>,
    /// Versions of `control_plane_disk_encryption_key` that are in use.
    #[attr(output, moves_with(Self::CONTROL_PLANE_DISK_ENCRYPTION_KEY))]
    pub control_plane_disk_encryption_key_versions: Set<String>,
    /// Cloud KMS key for GKE's own backups of etcd.
    #[attr(guard_if(removed))]
    pub gkeops_etcd_backup_encryption_key: Option<String>,
    /// Cloud KMS key versions that sign service account tokens.
    #[attr(guard_if(removed))]
    pub service_account_signing_keys: Set<String>,
    /// Cloud KMS key versions that service account tokens are checked against.
    #[attr(guard_if(gains_an_item))]
    pub service_account_verification_keys: Set<String>,
}

#[derive(Block)]
pub struct Secrets {
    #[attr(flatten)]
    pub toggle: Toggle,
    /// Picks up new versions of the secrets.
    #[attr(computed)]
    pub rotation_config: Option<SecretRotation>,
}

#[derive(Block)]
pub struct SecretRotation {
    #[attr(flatten)]
    pub toggle: Toggle,
    /// Time between two checks for new versions of the secrets.
    #[attr(computed)]
    pub rotation_interval: Option<Seconds>,
}
