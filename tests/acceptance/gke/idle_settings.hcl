# Settings that GKE does not hold while they have no effect, and those that it derives from others.

case {
  include  = "base/cluster.hcl"
  official = false
  import_ignore = [
    "kaas_gke_node_pool.work.network_config[0].create_pod_range",
    "kaas_gke_node_pool.work.node_config[0].effective_taints",
    "kaas_gke_node_pool.work.node_config[0].guest_accelerator",
    "kaas_gke_node_pool.work.temporary_name_for_rotation",
  ]
}

resource "kaas_gke_cluster" "main" {
  cluster_autoscaling {
    enabled = true
    resource_limits {
      resource_type = "cpu"
      maximum       = 64
    }
    resource_limits {
      resource_type = "memory"
      maximum       = 256
    }
    auto_provisioning_defaults {
      upgrade_settings {
        blue_green_settings { node_pool_soak_duration = "600s" }
      }
    }
  }
}

resource "kaas_gke_node_pool" "work" {
  name                        = "work"
  cluster                     = kaas_gke_cluster.main.id
  node_count                  = 1
  temporary_name_for_rotation = "spare"
  node_config {
    machine_type = "c3-standard-4-lssd"
    guest_accelerator {
      type               = "nvidia-tesla-a100"
      count              = 0
      gpu_partition_size = "1g.5gb"
      gpu_driver_installation_config { gpu_driver_version = "LATEST" }
    }
  }
}

step "an accelerator with a count of 0 keeps all its settings in state" {
  warning = "does not return cluster_autoscaling"
  cloud   = { "nodePools/work$" = { "config.accelerators" = null } }
  state   = { "kaas_gke_node_pool.work" = { "node_config[0].guest_accelerator[0].gpu_partition_size" = "1g.5gb" } }
}

step "blue-green settings go with the change of strategy" {
  resource "kaas_gke_cluster" "main" {
    cluster_autoscaling {
      auto_provisioning_defaults {
        upgrade_settings { strategy = "BLUE_GREEN" }
      }
    }
  }
  plan = { "kaas_gke_cluster.main" = "update" }
  cloud = {
    "clusters/main$" = {
      "autoscaling.autoprovisioningNodePoolDefaults.upgradeSettings.blueGreenSettings.nodePoolSoakDuration" = "600s"
    }
  }
}

step "a new pod range brings new addresses, and the old machine's disks stay behind" {
  resource "kaas_gke_node_pool" "work" {
    node_config { machine_type = "e2-standard-4" }
    network_config {
      create_pod_range = true
      pod_range        = "work-pods"
    }
  }
  plan    = { "kaas_gke_node_pool.work" = "update" }
  cloud   = { "nodePools/work$" = { "config.ephemeralStorageLocalSsdConfig" = null } }
  unknown = ["kaas_gke_node_pool.work.network_config[0].pod_ipv4_cidr_block"]
  state   = { "kaas_gke_node_pool.work" = { "network_config[0].pod_ipv4_cidr_block" = "10.200.0.0/14" } }
}
