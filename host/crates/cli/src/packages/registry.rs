//! Plugins in an OCI registry, in the CNCF's Wasm artifact layout: a config and one layer. A pack is
//! laid out alike, with types of its own.
//!
//! The signature is an annotation of the layer, since a second layer would break that layout.
//! Each manifest also gets a tag made of the plugin's digest, so that the plugin and its signature
//! can be found, and are not collected as garbage, after the usual tag has moved on.

use super::download;
use super::package::{Contents, Package};
use crate::ui;
use anyhow::{Context, Result, anyhow, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use hookbox_common::{paths, text};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE,
    OciDescriptor, OciManifest, WASM_LAYER_MEDIA_TYPE,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use reqwest::header::{ACCEPT, HeaderValue};
use reqwest::{Response, StatusCode, Url};
use serde_json::json;
use std::path::PathBuf;

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const PACK_CONFIG_TYPE: &str = "application/vnd.hookbox.pack.config.v1+json";
const PACK_LAYER_TYPE: &str = "application/vnd.hookbox.pack.v1.tar";
const SIGNATURE: &str = "hookbox.signature.minisign";
/// A registry answers "not found" for a manifest of a type that was not asked for.
const MANIFEST_TYPES: [&str; 4] =
    [OCI_IMAGE_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE];
/// The most manifests that are read in search of the plugin, where a tag names an index.
const MANIFEST_COUNT_LIMIT: usize = 32;
const MANIFEST_LIMIT_MIB: u32 = 4;
/// The user name under which Azure's registry takes an identity token as a password.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// One repository of a registry, logged in to.
pub(super) struct Repository {
    client: Client,
    reference: Reference,
    base: Url,
    credentials: RegistryAuth,
    token: Option<String>,
}

impl Repository {
    /// `name` is an address without its `oci://`.
    pub(super) async fn open(name: &str, operation: RegistryOperation) -> Result<Self> {
        // Docker would take a name without a registry for one on Docker Hub.
        let parsed = name.parse().ok().filter(|parsed: &Reference| name.contains(&format!("{}/", parsed.registry())));
        let reference = parsed.context("expected oci://REGISTRY/NAME:TAG, with the name in lower case")?;
        let base = base_url(reference.resolve_registry()).await?;
        let mut config = ClientConfig {
            connect_timeout: Some(download::CONNECT_TIMEOUT),
            // An upload gets no answer until it is complete.
            read_timeout: Some(download::READ_TIMEOUT * if operation == RegistryOperation::Push { 20 } else { 1 }),
            use_monolithic_push: true,
            ..ClientConfig::default()
        };
        if base.scheme() == "http" {
            config.protocol = ClientProtocol::Http;
            // This is the library's only way to ignore the environment's proxy.
            config.http_proxy = Some(base.to_string());
            config.no_proxy = base.host_str().map(String::from);
        }
        // This installs the TLS provider, which the library's client needs too.
        _ = hookbox_engine::tls_client();
        let (client, credentials) = (Client::try_from(config)?, credentials(reference.registry()));
        let mut repository = Self { client, reference, base, credentials, token: None };
        let token = repository.client.auth(&repository.reference, &repository.credentials, operation).await;
        repository.token = token.map_err(|fault| repository.explain(fault))?;
        Ok(repository)
    }

    /// The plugin that the address names now or, with `pinned`, the one that has that digest.
    pub(super) async fn pull(&self, pinned: Option<&str>, limit_mib: u32) -> Result<Package> {
        let named = self.reference.digest().or(self.reference.tag()).unwrap_or_default();
        let current = self.layer(named).await?;
        let Some(pinned) = pinned else {
            return self.blob(&current.context("the registry has no such name or tag")?, limit_mib).await;
        };
        let digest = format!("sha256:{pinned}");
        let change = match current {
            Some(layer) if layer.digest == digest => return self.blob(&layer, limit_mib).await,
            Some(layer) => format!("the tag has moved to {}", layer.digest),
            None => "the tag is gone".into(),
        };
        let kept = self.layer(&lasting_tag(pinned)).await?.filter(|layer| layer.digest == digest);
        let package = self.blob(&kept.unwrap_or(OciDescriptor { digest, ..Default::default() }), limit_mib).await;
        let package = package.with_context(|| {
            format!("{change}, and the pinned {pinned} could not be had (`hookbox update` reviews a new version)")
        })?;
        ui::warning(format_args!("oci://{}: {change}; the pinned version was fetched instead", self.reference));
        Ok(package)
    }

    /// Returns the manifest's digest.
    pub(super) async fn push(&self, package: &Package, contents: &Contents, file_name: &str) -> Result<String> {
        if self.reference.digest().is_some() {
            bail!("push to a tag, not to a digest");
        }
        let digest = |bytes: &[u8]| format!("sha256:{}", text::sha256(bytes));
        let (config_type, layer_type, config, version, description) = match contents {
            Contents::Plugin(inspection) => {
                // With a fixed time, pushing the same plugin again gives the same manifest.
                let config = json!({
                    "created": "1970-01-01T00:00:00Z",
                    "architecture": "wasm",
                    "os": "wasip2",
                    "layerDigests": [digest(&package.bytes)],
                    "component": {"imports": inspection.imports, "exports": ["configure", "on-event"]},
                });
                let about = inspection.description.clone().unwrap_or_default();
                (CONFIG_TYPE, LAYER_TYPE, config, about.version, about.description)
            }
            Contents::Pack(pack) => {
                let about = &pack.about;
                (PACK_CONFIG_TYPE, PACK_LAYER_TYPE, json!(about), about.version.clone(), about.description.clone())
            }
        };
        let config = serde_json::to_vec(&config)?;
        let describe =
            |kind: &str, bytes: &[u8]| json!({"mediaType": kind, "digest": digest(bytes), "size": bytes.len()});
        let mut layer = describe(layer_type, &package.bytes);
        layer["annotations"]["org.opencontainers.image.title"] = file_name.into();
        if let Some(signature) = &package.signature {
            layer["annotations"][SIGNATURE] = signature.as_str().into();
        }
        let manifest = serde_json::to_vec(&json!({
            "schemaVersion": 2,
            "mediaType": OCI_IMAGE_MEDIA_TYPE,
            "config": describe(config_type, &config),
            "layers": [layer],
            "annotations": {
                "org.opencontainers.image.version": version,
                "org.opencontainers.image.description": description,
            },
        }))?;
        for blob in [&package.bytes, &config] {
            let pushed = self.client.push_blob(&self.reference, blob.clone(), &digest(blob)).await;
            pushed.map_err(|fault| self.explain(fault))?;
        }
        let put = async |reference| {
            let kind = HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
            self.client.push_manifest_raw(reference, manifest.clone(), kind).await.map_err(|fault| self.explain(fault))
        };
        put(&self.reference).await?;
        let (registry, name) = (self.reference.registry().into(), self.reference.repository().into());
        let lasting = Reference::with_tag(registry, name, lasting_tag(&package.sha256));
        if let Err(fault) = put(&lasting).await {
            ui::warning(format_args!("{lasting}, which keeps this version if its tag moves, was refused: {fault:#}"));
        }
        Ok(digest(&manifest))
    }

    /// The library would read an answer of any size, and follow a redirect to plain HTTP.
    async fn get(&self, path: &str) -> Result<Response> {
        let url = self.base.join(&format!("{}/{path}", self.reference.repository()))?;
        let request = download::get(url)?.header(ACCEPT, MANIFEST_TYPES.join(", "));
        let request = match (&self.token, &self.credentials) {
            (Some(token), _) => request.bearer_auth(token),
            (None, RegistryAuth::Basic(user, password)) => request.basic_auth(user, Some(password)),
            (None, _) => request,
        };
        let response = download::send(request).await?;
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(self.refusal()),
            _ => Ok(response),
        }
    }

    /// The plugin's layer in the manifest with this tag or digest, if there is such a manifest.
    /// An index must lead to exactly one plugin, whatever else it lists.
    async fn layer(&self, name: &str) -> Result<Option<OciDescriptor>> {
        let Some(first) = self.manifest(name).await? else {
            return Ok(None);
        };
        let is_index = matches!(first, OciManifest::ImageIndex(_));
        let (mut waiting, mut layers, mut count) = (vec![first], Vec::new(), 1);
        while let Some(manifest) = waiting.pop() {
            match manifest {
                OciManifest::Image(image) => layers.extend(image.layers),
                OciManifest::ImageIndex(index) => {
                    count += index.manifests.len();
                    if count > MANIFEST_COUNT_LIMIT {
                        bail!("its index lists too many manifests; name the plugin's own, as NAME@sha256:DIGEST");
                    }
                    for entry in index.manifests {
                        sha256_in(&entry.digest).context("its index does not name a manifest by a SHA-256")?;
                        let listed = self.manifest(&entry.digest).await?;
                        waiting
                            .push(listed.with_context(|| format!("its index lists {}, which is gone", entry.digest))?);
                    }
                }
            }
        }
        layers
            .retain(|layer| [LAYER_TYPE, WASM_LAYER_MEDIA_TYPE, PACK_LAYER_TYPE].contains(&layer.media_type.as_str()));
        layers.dedup_by(|one, other| one.digest == other.digest);
        match layers.len() {
            1 => Ok(layers.pop()),
            0 if is_index => bail!("it is an index that lists no Wasm artifact, with a layer of the type {LAYER_TYPE}"),
            _ if is_index => bail!("it is an index of several plugins; name one manifest, as NAME@sha256:DIGEST"),
            _ => bail!("it is not a Wasm artifact, which has one layer of the type {LAYER_TYPE}, nor a pack"),
        }
    }

    async fn manifest(&self, name: &str) -> Result<Option<OciManifest>> {
        let response = self.get(&format!("manifests/{name}")).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let bytes = download::body(response, MANIFEST_LIMIT_MIB).await.context("cannot read its manifest")?;
        if name.contains(':') && name != format!("sha256:{}", text::sha256(&bytes)) {
            bail!("the registry sent a manifest that does not have the digest {name}");
        }
        serde_json::from_slice(&bytes).map(Some).context("its manifest is malformed")
    }

    async fn blob(&self, layer: &OciDescriptor, limit_mib: u32) -> Result<Package> {
        let wanted = sha256_in(&layer.digest).context("its manifest does not name the plugin by a SHA-256")?;
        download::check_size(layer.size.unsigned_abs(), limit_mib)?;
        let bytes = download::body(self.get(&format!("blobs/{}", layer.digest)).await?, limit_mib).await?;
        let signature = layer.annotations.as_ref().and_then(|annotations| annotations.get(SIGNATURE));
        let package = Package::new(bytes, signature.cloned());
        if package.sha256 != wanted {
            bail!("the registry sent bytes with the sha256 {} in place of {wanted}", package.sha256);
        }
        Ok(package)
    }

    fn refusal(&self) -> anyhow::Error {
        let whom = if self.credentials == RegistryAuth::Anonymous { "without a login" } else { "to the saved login" };
        anyhow!(
            "the registry refuses access {whom}; run `docker login {0}` or `oras login {0}`",
            self.reference.registry()
        )
    }

    fn explain(&self, fault: OciDistributionError) -> anyhow::Error {
        use OciDistributionError::{AuthenticationFailure, RequestError, ServerError, UnauthorizedError};
        match fault {
            AuthenticationFailure(_) | UnauthorizedError { .. } | ServerError { code: 401 | 403, .. } => self.refusal(),
            RequestError(fault) => download::unanswered(fault),
            other => other.into(),
        }
    }
}

/// A digest goes into an address, so it must hold nothing but hex digits.
fn sha256_in(digest: &str) -> Option<&str> {
    digest.strip_prefix("sha256:").filter(|digits| hex::decode(digits).is_ok())
}

fn lasting_tag(sha256: &str) -> String {
    format!("wasm-{sha256}")
}

/// Only a registry on loopback may speak plain HTTP. One that wants TLS drops that, or answers 400.
async fn base_url(host: &str) -> Result<Url> {
    let plain: Url = format!("http://{host}/v2/").parse()?;
    if download::is_loopback(&plain)
        && download::get(plain.clone())?.send().await.is_ok_and(|answer| answer.status() != StatusCode::BAD_REQUEST)
    {
        return Ok(plain);
    }
    Ok(format!("https://{host}/v2/").parse()?)
}

/// What Docker's settings or credential helpers hold for a registry.
fn credentials(registry: &str) -> RegistryAuth {
    let folder = std::env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let file = folder.unwrap_or_else(|| paths::home().join(".docker")).join("config.json");
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    let find = |json: Vec<u8>| docker_credential::get_credential_from_reader(text::decode(&json).as_bytes(), server);
    match std::fs::read(&file).map(find) {
        Ok(Ok(DockerCredential::UsernamePassword(user, password))) => return RegistryAuth::Basic(user, password),
        Ok(Ok(DockerCredential::IdentityToken(token))) => return RegistryAuth::Basic(TOKEN_USER.into(), token),
        Err(_) | Ok(Err(CredentialRetrievalError::NoCredentialConfigured)) => {}
        Ok(Err(CredentialRetrievalError::HelperFailure { stdout, .. })) if stdout.contains("not found") => {}
        Ok(Err(fault)) => {
            ui::warning(format_args!("going on without a login, as {} gave none: {fault}", file.display()))
        }
    }
    RegistryAuth::Anonymous
}
