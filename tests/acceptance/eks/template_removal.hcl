# What a launch template decides goes with it.

case {
  include  = "base/node_group.hcl"
  official = false
  import_ignore = [
    "kaas_eks_node_group.web.force_update_version",
    "kaas_eks_node_group.web.temporary_name_for_rotation",
  ]
}

resource "kaas_eks_node_group" "web" {
  launch_template {
    name    = "web"
    version = "2"
  }
}

step "create" {}

step "removing a template shows that the disk may change" {
  resource "kaas_eks_node_group" "web" {
    launch_template             = null
    temporary_name_for_rotation = "web-next"
    force_update_version        = true
  }
  plan    = { "kaas_eks_node_group.web" = "update" }
  unknown = ["kaas_eks_node_group.web.disk_size"]
  state   = { "kaas_eks_node_group.web" = { disk_size = 20 } }
}
