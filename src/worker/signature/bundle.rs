//! The Sigstore bundle around a publisher's statement.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use rustls_pki_types::CertificateDer;
use serde_json::Value;

const MEDIA_TYPE: &str = "application/vnd.dev.sigstore.bundle";
const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
/// Building a path tries each certificate against the others.
const MAX_CHAIN: usize = 10;

pub struct Bundle {
    pub payload: Vec<u8>,
    pub signature: Vec<u8>,
    /// The signer's first. Empty where a bare key signed.
    pub chain: Vec<CertificateDer<'static>>,
}

impl Bundle {
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let bundle: Value =
            serde_json::from_slice(file).map_err(|error| format!("it is not JSON: {error}"))?;
        let envelope = &bundle["dsseEnvelope"];
        if !bundle["mediaType"].as_str().is_some_and(|kind| kind.starts_with(MEDIA_TYPE))
            || envelope["payloadType"] != PAYLOAD_TYPE
        {
            return Err("it is not a Sigstore bundle of an in-toto statement".into());
        }
        let chain =
            bundle["verificationMaterial"]["x509CertificateChain"]["certificates"].as_array();
        let chain = chain.into_iter().flatten().take(MAX_CHAIN);
        Ok(Self {
            payload: decode(&envelope["payload"], "payload")?,
            signature: decode(&envelope["signatures"][0]["sig"], "signature")?,
            chain: chain
                .map(|it| decode(&it["rawBytes"], "certificate").map(Into::into))
                .collect::<Result<_, _>>()?,
        })
    }

    /// DSSE's pre-authentication encoding.
    pub fn signed_bytes(&self) -> Vec<u8> {
        let head = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), self.payload.len());
        [head.as_bytes(), &self.payload].concat()
    }
}

fn decode(value: &Value, what: &str) -> Result<Vec<u8>, String> {
    let bytes = value.as_str().and_then(|text| BASE64.decode(text).ok());
    bytes.ok_or_else(|| format!("its {what} is missing, or not base64"))
}
