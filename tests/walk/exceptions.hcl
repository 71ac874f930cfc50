# What the walk lets pass, and why.

# Rows that cannot be walked, by the end of TYPE.PATH.

unwalked "with only one value" {
  rows = [
    "encryption_config.resources",
    "delete_propagation_policy",
    "access_control.managed",
    "service_mesh_profile.mode",
    "sandbox_config.sandbox_type",
  ]
}

unwalked "under whose other values the name stands for another object" {
  rows = ["eks_capability.type", "default_node_pool.name"]
}

unwalked "that replace an object whose id EKS chooses, so that no other can take its place" {
  rows = ["eks_pod_identity_association.namespace", "eks_pod_identity_association.service_account"]
}

unwalked "that only an upgrade of the cluster lets change, which the upgrade cases test" {
  rows = ["eks_node_group.version", "gke_cluster.node_version"]
}

unwalked "whose only other values are the ids of clusters that no scene has" {
  rows = ["aks_node_pool.kubernetes_cluster_id"]
}

unwalked "that change only together with other rows, as azure/pool_settings does" {
  rows = ["aks_node_pool.auto_scaling_enabled"]
}

unwalked "whose value only the service can choose" {
  rows = ["dns_endpoint_config.endpoint"]
}

# What changes in the sandbox without a line of its own in the plan. Each key is a part of a member's or a row's path.
# Its value is a part of the path of a row that the plan must show instead; "" stands for any. `^` is the start.
# State may show such a row one refresh late.

consequences "totals, version stamps, identities and labels that the service keeps for itself" {
  of = {
    ".currentNodeCount"                  = ""
    ".currentNodeVersion"                = "version"
    ".currentOrchestratorVersion"        = "orchestrator_version"
    ".databaseEncryption.currentState"   = "database_encryption"
    ".identity."                         = "_enabled"
    ".labels.sandbox.gke.io/"            = "sandbox_config"
    ".maintenancePolicy.resourceVersion" = "maintenance_policy"
    ".nodeImageVersion"                  = "os_sku"
    ".resourceLabels.goog-gke-"          = "node_config"
    "node_count"                         = "power_state"
    ".targetSize"                        = "node_count"
  }
}

consequences "defaults that come with a feature, and members that kaas sends along with it" {
  of = {
    ".autoScalerProfile."                                       = "auto_scal"
    ".azureKeyVaultKms.keyVaultResourceId"                      = "key_management_service"
    ".azurepolicy.config.version"                               = "azure_policy_enabled"
    ".apiServerAccessProfile.privateDNSZone"                    = "private_cluster_enabled"
    ".kubeletConfig.cpuCfsQuota"                                = "kubelet_config"
    "^workload_runtime"                                         = "workload_runtime"
    "^warm_pool_config."                                        = "warm_pool_config"
    ".httpProxyConfig.noProxy"                                  = "http_proxy_config"
    ".upgradeSettings.max"                                      = "upgrade_settings.max_"
    ".autoprovisioningNodePoolDefaults.shieldedInstanceConfig." = "auto_provisioning_defaults"
    "ephemeral_storage_local_ssd_config."                       = "machine_type"
    "nat_gateway_profile."                                      = "outbound_type"
    "blue_green_settings."                                      = "strategy"
  }
}

consequences "second views of one setting" {
  of = {
    ".authenticatorGroupsConfig.enabled"      = "authenticator_groups_config"
    ".masterAuthorizedNetworksConfig.enabled" = "ip_endpoints_config"
    ".virtualMachinesProfile.scale."          = "default_node_pool"
    ".nodeConfig."                            = "node_pool"
    ".privateClusterConfig."                  = "private_cluster_config"
    "^node_config."                           = "node_pool"
    ".masterAuthorizedNetworksConfig."        = "master_authorized_networks_config"
    "^node_version"                           = "node_pool"
  }
}
