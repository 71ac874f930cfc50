# The groups of other clusters are read while the CLI waits for the first, and that changes no result.

case {
  include  = "base/node_group.hcl"
  official = false
}

resource "kaas_eks_cluster" "other" {
  for_each = toset(["east", "west"])
  name     = each.key
  role_arn = "${local.iam}:role/cluster"
  vpc_config {
    subnet_ids = local.subnets
  }
}

# The order makes sure that every cluster is known when this group is read, and that the others are asked about later.
resource "kaas_eks_node_group" "web" {
  depends_on = [kaas_eks_cluster.other]
}

resource "kaas_eks_node_group" "late" {
  for_each        = kaas_eks_cluster.other
  depends_on      = [kaas_eks_node_group.web]
  cluster_name    = each.value.name
  node_group_name = "late"
  node_role_arn   = "${local.iam}:role/node"
  subnet_ids      = local.subnets
  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 5
  }
}

step "nothing is read twice" {
  refresh = { "GET .*/node-groups$" = 3, "GET .*/node-groups/" = 3 }
}

step "a change from outside is seen" {
  outside = { "nodegroup/west/late$" = { "scalingConfig.maxSize" = 9 } }
  plan    = { "kaas_eks_node_group.late[\"west\"]" = "update" }
  cloud   = { "nodegroup/west/late$" = { "scalingConfig.maxSize" = 5 } }
}

step "a failure in a cluster that the plan leaves out fails nothing" {
  fault {
    request = "GET /clusters/west/node-groups$"
    times   = 99
    effect  = { reply = { status = 503, body = "{}" } }
  }
  # The pause before the retry gives that failure time to come.
  fault {
    request = "GET /clusters/east/node-groups$"
    effect  = { reply = { status = 503, body = "{}" } }
  }
  env       = { TF_CLI_ARGS_plan = "-target=kaas_eks_node_group.late[\\\"east\\\"]" }
  plan_only = true
}
