# From an alias to an exact version, the diff does not tell which way the nodes go.
case {
  include  = "base/pool.hcl"
  official = false
}

resource "kaas_gke_cluster" "main" {
  min_master_version = "1.33"
}

resource "kaas_gke_node_pool" "work" {
  version = "1.33"
}

resource "kaas_gke_cluster" "inline" {
  name               = "inline"
  min_master_version = "1.33"
  node_pool {
    name       = "web"
    node_count = 1
    version    = "1.33"
  }
}

step "create" {
  no_warning = "downgrades"
}

step "pinning an earlier patch warns" {
  resource "kaas_gke_node_pool" "work" {
    version = "1.33.11-gke.1074000"
  }
  resource "kaas_gke_cluster" "inline" {
    node_pool {
      version = "1.33.11-gke.1074000"
    }
  }
  plan      = { "kaas_gke_node_pool.work" = "update", "kaas_gke_cluster.inline" = "update" }
  warning   = ["downgrades pool \"work\"", "downgrades pool \"web\"", "It runs 1.33.12-gke.1165000"]
  plan_only = true
}

step "pinning the patch that runs does not" {
  resource "kaas_gke_node_pool" "work" {
    version = "1.33.12-gke.1165000"
  }
  plan       = { "kaas_gke_node_pool.work" = "update" }
  no_warning = "downgrades"
  requests   = { PUT = 0 }
}
