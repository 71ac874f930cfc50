//! What each page says.

use std::fs;

use anyhow::{Context, Result};
use kaas::cli::SOURCE;
use kaas::provider::{Catalog, IdentityPart, Impact, Invocable, Managed, Served, Spec};
use kaas::schema::Table;
use kaas_harness::{entries, project_root};

use super::rows::{code, paragraphs, reference, titled};

/// A path below `docs/`, and its text.
type Page = (String, String);

/// A kind of type, as the registry files it.
struct Category {
    folder: &'static str,
    title: &'static str,
    example: &'static str,
}

const RESOURCE: Category = Category { folder: "resources", title: "Resource", example: "resource.tf" };
const DATA_SOURCE: Category = Category { folder: "data-sources", title: "Data source", example: "data-source.tf" };
const EPHEMERAL: Category =
    Category { folder: "ephemeral-resources", title: "Ephemeral resource", example: "ephemeral-resource.tf" };
const LIST: Category = Category { folder: "list-resources", title: "List resource", example: "" };
const ACTION: Category = Category { folder: "actions", title: "Action", example: "action.tf" };

pub fn all() -> Result<Vec<Page>> {
    let catalog = kaas::catalog();
    let mut pages = vec![("index.md".to_owned(), index(&catalog)?)];
    for resource in &catalog.resources {
        pages.push(RESOURCE.type_page(resource, import(resource)?)?);
        pages.extend(resource.list_table().map(|table| list_page(&resource.spec, table)).transpose()?);
    }
    for (category, types) in [(DATA_SOURCE, &catalog.data_sources), (EPHEMERAL, &catalog.ephemerals)] {
        for served in types {
            pages.push(category.type_page(served, String::new())?);
        }
    }
    for action in &catalog.actions {
        pages.push(ACTION.type_page(action, how_to_run(action))?);
    }
    Ok(pages)
}

impl Category {
    fn path(&self, spec: &Spec) -> String {
        format!("{}/{}.md", self.folder, spec.name.trim_start_matches("kaas_"))
    }

    fn type_page<T: ?Sized>(&self, served: &Served<T>, ending: String) -> Result<Page> {
        let (spec, table) = (&served.spec, served.table());
        let official = (!spec.official.is_empty()).then(|| {
            format!(
                "Also served as `{}`, with `provider = kaas`; see [migrating](../guides/migrating.md).",
                spec.official
            )
        });
        let example = titled("## Example", &fenced("terraform", &self.example(spec, self.example)?));
        let reference = reference(table).with_context(|| format!("in {}", spec.name))?;
        Ok(self.page(spec, table.doc, [official.unwrap_or_default(), example, reference, ending]))
    }

    fn page(&self, spec: &Spec, summary: &str, sections: impl IntoIterator<Item = String>) -> Page {
        let title = format!("{} ({})", spec.name, self.title);
        (self.path(spec), page(&title, Some(service(spec)), summary, sections))
    }

    fn example(&self, spec: &Spec, file: &str) -> Result<String> {
        let path = format!("examples/{}/{}/{file}", self.folder, spec.name);
        fs::read_to_string(project_root().join(&path)).with_context(|| format!("every type needs an example: {path}"))
    }

    fn links<'a, T: ?Sized + 'a>(&self, types: impl IntoIterator<Item = &'a Served<T>>) -> String {
        let row = |served: &Served<T>| {
            let official = code(Some(served.spec.official).filter(|name| !name.is_empty()));
            format!("\n| [`{}`]({}) | {official} |", served.spec.name, self.path(&served.spec))
        };
        format!("| {} | Official type |\n| --- | --- |{}", self.title, types.into_iter().map(row).collect::<String>())
    }
}

fn import(resource: &Managed) -> Result<String> {
    let spec = &resource.spec;
    let forms: Vec<_> = spec.import_forms.iter().map(|form| format!("- `{form}`")).collect();
    let required: Vec<_> = spec.identity.iter().filter(|part| part.is_required()).map(IdentityPart::name).collect();
    let optional: Vec<_> = spec.identity.iter().filter(|part| !part.is_required()).map(IdentityPart::name).collect();
    let width = required.iter().map(|name| name.len()).max().unwrap_or_default();
    let members: String =
        required.iter().map(|name| format!("    {name:width$} = \"{}\"\n", name.to_uppercase())).collect();
    let by_identity = format!("import {{\n  to = {}.example\n  identity = {{\n{members}  }}\n}}", spec.name);
    Ok(paragraphs([
        titled("## Import\n\nAn id, for an `import` block or the command, has one of these forms:", &forms.join("\n")),
        fenced("shell", &RESOURCE.example(spec, "import.sh")?),
        titled("Terraform 1.12 and newer also import by identity:", &fenced("terraform", &by_identity)),
        if optional.is_empty() { String::new() } else { format!("The identity may also hold {}.", code(optional)) },
    ]))
}

fn how_to_run(action: &Served<dyn Invocable>) -> String {
    let (name, table) = (action.spec.name, action.table());
    let required = table.rows().filter(|row| row.mode == kaas::schema::Mode::Required);
    let options: String =
        required.map(|row| format!(" --{} {}", row.name.replace('_', "-"), row.name.to_uppercase())).collect();
    let disruption = match action.lifecycle.impact() {
        Impact::None => "It restarts no node.".to_owned(),
        Impact::RestartsNodes(how) => format!("It restarts nodes. {how}"),
        Impact::StopsNodes(how) => format!("It stops nodes. {how}"),
        Impact::AffectsClients(how) => format!("It restarts no node. {how}"),
    };
    let usage = format!(
        "With Terraform 1.14 or newer, run `terraform apply -invoke=action.{name}.example`, or use an \
         [`action_trigger`](../guides/actions.md). From a shell:"
    );
    paragraphs([
        titled("## Disruption", &disruption),
        titled("## Running it", &usage),
        fenced("shell", &format!("terraform-provider-kaas run {name}{options}")),
    ])
}

fn list_page(spec: &Spec, table: &Table) -> Result<Page> {
    let summary = format!("Finds existing `{}` objects for `terraform query`, on Terraform 1.14 and newer.", spec.name);
    let required = table.rows().filter(|row| row.mode == kaas::schema::Mode::Required);
    let arguments: String =
        required.map(|row| format!("    {} = \"{}\"\n", row.name, row.name.to_uppercase())).collect();
    let config = if arguments.is_empty() { arguments } else { format!("\n  config {{\n{arguments}  }}\n") };
    let example = format!("list \"{}\" \"all\" {{\n  provider = kaas\n{config}}}", spec.name);
    let usage = "Put this in a `.tfquery.hcl` file, with any arguments inside `config`. \
                 `terraform query -generate-config-out=found.tf` writes a `resource` and an `import` block for each result.";
    Ok(LIST.page(spec, &summary, [titled("## Example", usage), fenced("terraform", &example), reference(table)?]))
}

fn index(catalog: &Catalog) -> Result<String> {
    let requirement =
        format!("terraform {{\n  required_providers {{\n    kaas = {{ source = \"{SOURCE}\" }}\n  }}\n}}");
    let listed = catalog.resources.iter().filter(|resource| resource.spec.list.is_some());
    let types = [
        RESOURCE.links(&catalog.resources),
        DATA_SOURCE.links(&catalog.data_sources),
        EPHEMERAL.links(&catalog.ephemerals),
        LIST.links(listed),
        ACTION.links(&catalog.actions),
    ];
    let legend = "An argument is optional unless it says *required*. A *computed* one follows the cloud while it is not \
                  written, so removing it from the configuration keeps its value.";
    let settings = "The provider block and each cloud's block in it are optional. A cloud's block takes the argument \
                    names of its official provider, and what it leaves out comes from the same environment variables.";
    let sections = [
        "Run `terraform-provider-kaas install`, then require it:".to_owned(),
        fenced("terraform", &requirement),
        titled("## Example", settings),
        fenced("terraform", &fs::read_to_string(project_root().join("examples/provider/provider.tf"))?),
        titled("## Guides", &guides()?),
        titled("## Types", &paragraphs([legend.to_owned()].into_iter().chain(types))),
        reference(catalog.table())?,
    ];
    Ok(page("kaas provider", None, catalog.table().doc, sections))
}

fn guides() -> Result<String> {
    let mut links = Vec::new();
    for path in entries(&project_root().join("docs/guides")) {
        let (name, text) = (path.file_name().unwrap_or_default().display(), fs::read_to_string(&path)?);
        let title = text.lines().find_map(|line| line.strip_prefix("# "));
        links.push(format!("- [{}](guides/{name})", title.with_context(|| format!("the guide {name} has no title"))?));
    }
    Ok(links.join("\n"))
}

fn page(title: &str, service: Option<&str>, summary: &str, sections: impl IntoIterator<Item = String>) -> String {
    let quoted = |text: &str| serde_json::Value::from(text);
    let subcategory = service.map(|service| format!("subcategory: {}\n", quoted(service))).unwrap_or_default();
    let front_matter = format!(
        "---\n# Generated by `cargo xtask docs`. Edit the tables or the examples instead.\n\
         page_title: {}\n{subcategory}description: {}\n---",
        quoted(title),
        quoted(summary),
    );
    paragraphs([front_matter, format!("# {title}"), summary.to_owned()].into_iter().chain(sections)) + "\n"
}

fn service(spec: &Spec) -> &'static str {
    match spec.name.split('_').nth(1) {
        Some("aks") => "AKS",
        Some("arc") => "Azure Arc",
        Some("gke") => "GKE",
        _ => "EKS",
    }
}

fn fenced(language: &str, text: &str) -> String {
    format!("```{language}\n{}\n```", text.trim_end())
}
