//! One repository of a registry, behind calls that block.

use std::io::{Cursor, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciError, OciErrorCode};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, RegistryOperation};
use reqwest::StatusCode;
use reqwest::header::HeaderValue;
use tokio::runtime::{Builder, Runtime};

use super::{Reference, credentials};
use crate::audit::Blob;
use crate::http;

const MAX_SILENCE: Duration = Duration::from_secs(30);
/// How much of a registry's answer is quoted.
const QUOTED_BYTES: usize = 300;
/// What every registry must accept.
const MAX_MANIFEST_BYTES: usize = 4 * 1024 * 1024;
const TAMPERED: &str = "its bytes are not those that were pushed";
const NO_SUCH_TAG: &str = "there is no such repository or tag";
const HOW_TO_LOG_IN: &str =
    "it refuses the login, or wants one; run `docker login` or `oras login`";

pub use oci_client::RegistryOperation as Access;

pub struct Registry {
    client: Client,
    runtime: Runtime,
    reference: oci_client::Reference,
    login: RegistryAuth,
    /// For one request.
    timeout: Duration,
}

impl Registry {
    pub fn connect(
        reference: &Reference,
        access: RegistryOperation,
        timeout: Duration,
    ) -> Result<Self> {
        http::choose_tls_provider();
        let mut config = ClientConfig {
            use_monolithic_push: true,
            connect_timeout: Some(timeout.min(MAX_SILENCE)),
            user_agent: http::USER_AGENT,
            ..ClientConfig::default()
        };
        if http::is_loopback(&reference.plain_url) {
            // The crate leaves out the system's proxy only if it is given one, which this never uses.
            config.https_proxy = Some(reference.plain_url.to_string());
            config.no_proxy = Some("*,0.0.0.0/0,::/0".into());
            if speaks_plain_http(reference) {
                config.protocol = ClientProtocol::Http;
            }
        }
        let registry = Self {
            client: Client::try_from(config).context("cannot set up HTTPS")?,
            runtime: Builder::new_current_thread().enable_all().build()?,
            login: credentials::for_host(reference.inner.resolve_registry())?,
            reference: reference.inner.clone(),
            timeout,
        };
        registry.call(registry.client.auth(&registry.reference, &registry.login, access))?;
        Ok(registry)
    }

    /// It changes with each push, and costs less to ask for than the manifest.
    pub(super) fn manifest_digest(&self) -> Result<String> {
        self.call(self.client.fetch_manifest_digest(&self.reference, &self.login))
    }

    pub(super) fn manifest(&self) -> Result<OciImageManifest> {
        let accepted = [OCI_IMAGE_MEDIA_TYPE];
        let request = self.client.pull_manifest_raw(&self.reference, &self.login, &accepted);
        serde_json::from_slice(&self.call(request)?.0).context("its manifest is not understood")
    }

    pub(super) fn put_manifest(&self, manifest: &OciImageManifest) -> Result<Blob> {
        let bytes = serde_json::to_vec(manifest)?;
        let blob = Blob::of(&bytes);
        let advice = "there are too many skills for one manifest; push them in groups";
        ensure!(blob.size <= MAX_MANIFEST_BYTES, advice);
        let media_type = HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
        self.call(self.client.push_manifest_raw(&self.reference, bytes, media_type))?;
        Ok(blob)
    }

    /// Reads no more than `blob.size` bytes, and gives them only if they have its digest.
    pub(super) fn download(&self, blob: Blob) -> Result<Vec<u8>> {
        let mut bytes = vec![0; blob.size];
        let digest = oci_digest(blob);
        self.call(self.client.pull_blob(
            &self.reference,
            digest.as_str(),
            Cursor::new(&mut bytes[..]),
        ))?;
        ensure!(Blob::of(&bytes) == blob, TAMPERED);
        Ok(bytes)
    }

    /// Sends the bytes unless the registry has them.
    pub fn upload(&self, bytes: Vec<u8>) -> Result<Blob> {
        let blob = Blob::of(&bytes);
        let digest = oci_digest(blob);
        if !self.call(self.client.blob_exists(&self.reference, &digest))? {
            self.call(self.client.push_blob(&self.reference, bytes, &digest))?;
        }
        Ok(blob)
    }

    fn call<T>(&self, request: impl Future<Output = Result<T, OciDistributionError>>) -> Result<T> {
        let in_time = async { tokio::time::timeout(self.timeout, request).await };
        // The crate panics on some malformed headers.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(in_time)));
        outcome
            .map_err(|_| anyhow!("its answer is malformed"))?
            .context("it timed out; try again, or raise fetch_timeout")?
            .map_err(|error| anyhow!(explain(error)))
    }
}

pub(super) fn oci_digest(blob: Blob) -> String {
    format!("sha256:{}", blob.digest)
}

/// A server that wants TLS answers plain HTTP with 400, or hangs up.
fn speaks_plain_http(Reference { plain_url, .. }: &Reference) -> bool {
    let client = http::client_for(plain_url).timeout(MAX_SILENCE).build();
    let answer = client.and_then(|client| client.get(plain_url.clone()).send());
    answer.is_ok_and(|it| it.status() != StatusCode::BAD_REQUEST)
}

/// Without any address, whose query may hold a token.
fn explain(error: OciDistributionError) -> String {
    use OciDistributionError as Error;
    let is_unknown = |error: &OciError| {
        matches!(error.code, OciErrorCode::ManifestUnknown | OciErrorCode::NameUnknown)
    };
    let mut text = match error {
        Error::UnauthorizedError { .. }
        | Error::AuthenticationFailure(_)
        | Error::ServerError { code: 401 | 403, .. } => HOW_TO_LOG_IN.into(),
        Error::RequestError(error) => match error.status().map(|it| it.as_u16()) {
            Some(401 | 403) => HOW_TO_LOG_IN.into(),
            _ => http::root_cause(&error.without_url()),
        },
        Error::DigestError(_) => TAMPERED.into(),
        Error::IoError(error) if error.kind() == ErrorKind::WriteZero => TAMPERED.into(),
        Error::ServerError { code: 404, .. } => NO_SUCH_TAG.into(),
        Error::RegistryError { envelope, .. } if envelope.errors.iter().any(is_unknown) => {
            NO_SUCH_TAG.into()
        }
        Error::ServerError { code, message, .. } => format!("it answered {code}: {message}"),
        Error::RegistryError { envelope, .. } => {
            let messages: Vec<_> = envelope.errors.into_iter().map(|it| it.message).collect();
            format!("it answered: {}", messages.join("; "))
        }
        other => other.to_string(),
    };
    text.truncate(text.floor_char_boundary(QUOTED_BYTES));
    text
}
