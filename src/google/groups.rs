//! The Compute instance groups that hold a pool's nodes, and with them its size.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde_json::json;

use super::address::Address;
use super::client::Google;
use crate::runtime::{Context, Error, Page, Phase, Result, all_pages, http};
use crate::schema::Json;
use crate::schema::api::{items, text};

const FIELDS: (&str, &str) = ("fields", "items(name,targetSize,instanceGroup),nextPageToken");

pub struct Group {
    pub link: Json,
    pub size: i64,
}

/// Groups by the link to their manager, which is how a pool names them.
pub type Groups = BTreeMap<String, Group>;

impl Google {
    /// The groups of some pools of one cluster. Compute does not show those of Autopilot.
    pub async fn groups(&self, cx: &Context, pools: &[&Json]) -> Result<Groups> {
        let Some(first) = pools.first() else { return Ok(Groups::new()) };
        let cluster = Address::parse(text(&first["selfLink"])).map(|address| address.cluster).unwrap_or_default();
        let managers = pools.iter().flat_map(|pool| items(&pool["instanceGroupUrls"])).map(text);
        let mut zones: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for manager in managers.filter(|link| !link.contains("/gk3-")) {
            let (zone, name) = manager.rsplit_once('/').unwrap_or((manager, ""));
            zones.entry(zone).or_default().push(name);
        }
        let lookups: Vec<_> = zones.iter().map(|(zone, names)| self.groups_in(cx, zone, names, &cluster)).collect();
        Ok(try_join_all(lookups).await?.into_iter().flatten().collect())
    }

    /// A refresh shares one page of each zone, and asks by cluster only if the zone has more groups than that.
    async fn groups_in(&self, cx: &Context, zone_link: &str, names: &[&str], cluster: &str) -> Result<Groups> {
        let parts: Vec<&str> = zone_link.split('/').collect();
        let [.., "projects", project, "zones", zone, "instanceGroupManagers"] = parts[..] else {
            return Err(Error::refused(format!("GKE names instance groups by the unknown link {zone_link}.")));
        };
        let path = format!("projects/{}/zones/{}/instanceGroupManagers", http::segment(project)?, http::segment(zone)?);
        let find = |index: &Json| -> Groups {
            let group = |name: &&str| {
                let link = index["links"].get(name)?.clone();
                let size = index["sizes"][name].as_i64().unwrap_or_default();
                Some((format!("{zone_link}/{name}"), Group { link, size }))
            };
            names.iter().filter_map(group).collect()
        };
        if cx.phase() == Phase::Planning {
            let first_page = cx.shared(&path, self.first_groups(cx, project, &path)).await?;
            let found = find(&first_page);
            if found.len() == names.len() || first_page["complete"] == true {
                return Ok(found);
            }
        }
        let prefix = match names {
            [name] if cx.phase() == Phase::Applying => name,
            _ => names.iter().map(|name| cluster_prefix(name, cluster)).min().unwrap_or_default(),
        };
        let matching = cx.shared(&format!("{path}/{prefix}"), self.groups_named(cx, project, &path, prefix)).await?;
        Ok(find(&matching))
    }

    async fn first_groups(&self, cx: &Context, project: &str, path: &str) -> Result<Json> {
        let page = self.get_compute(cx, project, path, &[FIELDS]).await?;
        Ok(index(items(&page["items"]), text(&page["nextPageToken"])))
    }

    async fn groups_named(&self, cx: &Context, project: &str, path: &str, prefix: &str) -> Result<Json> {
        // Names hold only letters, digits and hyphens, so they need no escaping.
        let filter = &format!("name eq {prefix}.*");
        let fetch = |token: Option<String>| async move {
            let token = token.unwrap_or_default();
            let page =
                self.get_compute(cx, project, path, &[FIELDS, ("filter", filter), ("pageToken", &token)]).await?;
            Ok(Page { items: items(&page["items"]).to_vec(), next: text(&page["nextPageToken"]).to_owned() })
        };
        Ok(index(&all_pages(path, fetch).await?, ""))
    }
}

/// A list as the pools share it: by name, so that none of them has to search it.
fn index(groups: &[Json], next_page: &str) -> Json {
    let by_name = |member: &str| -> Json { groups.iter().map(|it| (text(&it["name"]), it[member].clone())).collect() };
    json!({ "links": by_name("instanceGroup"), "sizes": by_name("targetSize"), "complete": next_page.is_empty() })
}

/// The start that a group's name shares with the others of its cluster. GKE shortens a long cluster name.
fn cluster_prefix<'a>(group: &'a str, cluster: &str) -> &'a str {
    let whole = format!("gke-{cluster}-");
    let end = group.char_indices().zip(whole.chars()).take_while(|((_, own), other)| own == other).last();
    &group[..end.map_or(0, |((index, last), _)| index + last.len_utf8())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_ends_where_the_cluster_name_was_cut() {
        assert_eq!(cluster_prefix("gke-shop-web-1a2b-grp", "shop"), "gke-shop-");
        assert_eq!(cluster_prefix("gke-shop-produc-web-1a2b-grp", "shop-production"), "gke-shop-produc");
    }
}
