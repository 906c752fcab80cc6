//! The OpenAPI document.

mod groups;
mod pages;
mod refusals;

use serde::Serialize;
use utoipa::openapi::path::{HttpMethod, Paths};
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    Components, ComponentsBuilder, Info, InfoBuilder, LicenseBuilder, OpenApi, OpenApiBuilder, Server,
};

use crate::Error;
use crate::decode::unknown;
use crate::page::Page;
use crate::problem::{choices, quoted};
use crate::route::Route;
use crate::schemas::{self, Schemas};

const INTRODUCTION: &str = "Exact conjugate Bayesian updating and credibility. A *pair* is a model: a kind of data, \
with the family of priors that suits it. Every pair has much the same routes, and every route has a working example.

\
A `posterior` is accepted unchanged as the next `prior`. A quantity that does not exist is `null`, and `notes` says \
why. Unknown fields are refused. Every error is `application/problem+json` and names the field at fault.";

/// Where the service listens by default. A generated client calls it unless it is given another.
const DEFAULT_SERVER: &str = "http://127.0.0.1:8080";

/// The OpenAPI document, whole or in part.
#[derive(Clone, Serialize)]
pub struct Spec(OpenApi);

impl Spec {
    pub(crate) fn new(routes: &[Route]) -> Self {
        let mut schemas = Schemas::default();
        let paths = paths(routes, &mut schemas);
        let document = OpenApiBuilder::new()
            .info(info())
            .servers(Some([Server::new(DEFAULT_SERVER)]))
            .tags(Some(groups::tags(&paths)))
            .security(Some([SecurityRequirement::default(), SecurityRequirement::new("bearer", [""; 0])]))
            .paths(paths)
            .components(Some(components(schemas)));
        Self(document.build()).without_unused_schemas()
    }

    /// The same document, for a service at `url`.
    pub fn with_server(mut self, url: &str) -> Self {
        self.0.servers = Some(vec![Server::new(url)]);
        self
    }

    /// The groups that a query asks for, as [`only`](Self::only) takes them. The parameter `only` may be repeated.
    ///
    /// # Errors
    ///
    /// If the query has any other parameter.
    pub fn groups_in(query: &str) -> Result<Option<String>, Error> {
        let mut lists = Vec::new();
        for (name, list) in form_urlencoded::parse(query.as_bytes()) {
            if name != "only" {
                return Err(unknown(&name, &["only"], "parameters"));
            }
            lists.push(list);
        }
        Ok((!lists.is_empty()).then(|| lists.join(",")))
    }

    /// Just the paths in some groups, with the schemas that they need. `names` is a comma-separated list of pairs
    /// and subjects, such as `gamma-poisson,credibility`.
    ///
    /// # Errors
    ///
    /// If a name is not a group's.
    pub fn only(mut self, names: &str) -> Result<Self, Error> {
        let names: Vec<&str> = names.split(',').map(str::trim).collect();
        let tags = self.0.tags.get_or_insert_default();
        let valid: Vec<&str> = tags.iter().map(|tag| tag.name.as_str()).collect();
        if let Some(name) = names.iter().find(|name| !valid.contains(name)) {
            let message =
                format!("{} is not a group of paths; {}", quoted(name), choices(name, &valid, "groups"));
            return Err(Error::invalid(message).at("only"));
        }
        tags.retain(|tag| names.contains(&tag.name.as_str()));
        self.0.paths.paths.retain(|_, item| groups::of(item).is_some_and(|group| names.contains(&group)));
        Ok(self.without_unused_schemas())
    }

    fn without_unused_schemas(mut self) -> Self {
        let components = self.0.components.get_or_insert_default();
        schemas::retain_used(&mut components.schemas, &(&self.0.paths, &components.responses));
        self
    }
}

fn info() -> Info {
    let license = env!("CARGO_PKG_LICENSE");
    InfoBuilder::new()
        .title("conjugate")
        .version(env!("CARGO_PKG_VERSION"))
        .description(Some(INTRODUCTION))
        .license(Some(LicenseBuilder::new().name(license).identifier(Some(license)).build()))
        .build()
}

fn paths(routes: &[Route], schemas: &mut Schemas) -> Paths {
    let mut paths = Paths::new();
    for route in routes {
        let operation = refusals::add(route.describe(schemas), &refusals::ALL);
        paths.add_path_operation(&route.path, vec![HttpMethod::Post], operation);
    }
    for page in Page::ALL {
        if let Some(operation) = pages::describe(page, schemas) {
            paths.add_path_operation(page.path(), vec![HttpMethod::Get], operation);
        }
    }
    paths
}

fn components(mut schemas: Schemas) -> Components {
    let bearer = HttpBuilder::new()
        .scheme(HttpAuthScheme::Bearer)
        .description(Some("Needed only if the server has `--token`."));
    ComponentsBuilder::new()
        .responses_from_iter(refusals::responses(&mut schemas))
        .schemas_from_iter(schemas.into_named())
        .security_scheme("bearer", SecurityScheme::Http(bearer.build()))
        .build()
}
