//! From a bundle's signature to a key or root that the operator trusts.

use p521::ecdsa::signature::Verifier;
use rustls_pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, UnixTime, alg_id,
};
use webpki::{EndEntityCert, Error, KeyUsage, RawPublicKeyEntity};

use super::bundle::Bundle;
use crate::skill::Anchor;

/// The three that Model Signing allows for a bundle. A chain may use others.
static SIGNING: [&dyn SignatureVerificationAlgorithm; 3] =
    [webpki::ring::ECDSA_P256_SHA256, webpki::ring::ECDSA_P384_SHA384, &P521];
/// 1.3.6.1.5.5.7.3.3. A certificate that lists its purposes must list this one.
const CODE_SIGNING: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 3, 3];

/// The index of the anchor behind the signature.
pub fn signer(bundle: &Bundle, anchors: &[Anchor]) -> Result<usize, String> {
    let message = bundle.signed_bytes();
    let mut cause = "no trusted key or root is behind it".to_owned();
    for (index, anchor) in anchors.iter().enumerate() {
        let signed = match anchor {
            Anchor::Key(key) => by_key(key, &message, bundle),
            Anchor::Root(root) => under_root(root, &message, bundle),
        };
        match signed {
            Ok(true) => return Ok(index),
            Ok(false) | Err(Error::UnknownIssuer) => {}
            Err(Error::CertExpired { .. }) => {
                cause = "a certificate in its chain has expired".into()
            }
            Err(Error::RequiredEkuNotFoundContext(_)) => {
                cause = "its chain is not for signing code".into();
            }
            Err(error) => cause = format!("a certificate or key is not valid: {error}"),
        }
    }
    Err(cause)
}

fn by_key(key: &[u8], message: &[u8], bundle: &Bundle) -> Result<bool, Error> {
    let key = key.into();
    let key = RawPublicKeyEntity::try_from(&key)?;
    Ok(SIGNING.iter().any(|&it| key.verify_signature(it, message, &bundle.signature).is_ok()))
}

/// A bundle carries no trusted time, so its certificates must be valid now.
fn under_root(root: &[u8], message: &[u8], bundle: &Bundle) -> Result<bool, Error> {
    let Some((leaf, between)) = bundle.chain.split_first() else { return Ok(false) };
    let root = root.into();
    let leaf = EndEntityCert::try_from(leaf)?;
    let roots = [webpki::anchor_from_trusted_cert(&root)?];
    let algorithms = [webpki::ALL_VERIFICATION_ALGS, &[&P521]].concat();
    let usage = KeyUsage::required_if_present(CODE_SIGNING);
    leaf.verify_for_usage(&algorithms, &roots, between, UnixTime::now(), usage, None, None)?;
    Ok(SIGNING.iter().any(|&it| leaf.verify_signature(it, message, &bundle.signature).is_ok()))
}

/// ring has no P-521.
#[derive(Debug)]
struct P521;

impl SignatureVerificationAlgorithm for P521 {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let key = p521::ecdsa::VerifyingKey::from_sec1_bytes(key);
        key.and_then(|key| key.verify(message, &p521::ecdsa::Signature::from_der(signature)?))
            .map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_P521
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_SHA512
    }
}
