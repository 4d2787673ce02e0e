//! Filters and tests about vaults and other secrets.

use kjinja_core::source::{Result, path};
use kjinja_core::value::{Kind, Value};
use kjinja_core::yaml::vault;

use super::encodings::{bytes_of, text_of};
use crate::partly_known::unknowable;
use crate::{Builtin, BuiltinCall};

const SEALING: &[&str] = &["secret", "salt=None", "vault_id='filter_default'", "wrap_object=False", "vaultid=None"];

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("vault", SEALING, seal, "Encrypts text as a vault; unknown without `salt`.").gives(Kind::Text),
    Builtin::new("unvault", &["secret", "vault_id=None", "vaultid=None"], unseal, "Decrypts a vault.")
        .gives(Kind::Text),
    Builtin::new("register_secret", &["*", "validation_action='error'"], register, "Marks text as a secret.")
        .gives(Kind::Text),
    Builtin::new("mask_secrets", &["mask_placeholder='$REDACTED$'"], mask, "Replaces each secret in the text.")
        .gives(Kind::Text),
];

pub(super) const TESTS: &[Builtin] = &[
    Builtin::new(
        "vault_encrypted",
        &[],
        is_encrypted,
        "It is a `!vault` value; unknown for text once any secret has been read.",
    ),
    Builtin::new("vaulted_file", &[], is_vaulted_file, "The file is a vault."),
];

fn check_texts(call: &BuiltinCall) -> Result<()> {
    let other = [&call.value, call.arg("secret")].into_iter().find(|it| !matches!(it, Value::Str(_) | Value::Bytes(_)));
    other.map_or(Ok(()), |other| Err(call.wrong_type(other, "strings")))
}

fn seal(call: &BuiltinCall) -> Result<Value> {
    check_texts(call)?;
    if call.flag("wrap_object")? {
        return Ok(call.value.clone());
    }
    let Some(salt) = call.given("salt") else { return Ok(unknowable("vault", Kind::Text)) };
    let label = call.optional_text("vaultid")?.or(call.optional_text("vault_id")?).filter(|label| *label != "default");
    vault::seal(&bytes_of(&call.value), &text_of(call.arg("secret")), &bytes_of(salt), label, call.budget())
        .map(Value::from)
}

fn unseal(call: &BuiltinCall) -> Result<Value> {
    check_texts(call)?;
    let text = text_of(&call.value);
    if !vault::is_vault(&text) {
        return Ok(text.into());
    }
    let opener = vault::Vault { passwords: vec![text_of(call.arg("secret"))], withheld: Vec::new() };
    let plain = opener.open(&text, call.budget())?.unwrap_or_default().into();
    call.host.mark_secret(&plain);
    Ok(plain)
}

fn register(call: &BuiltinCall) -> Result<Value> {
    if call.text("validation_action")? == "error" {
        call.input_text()?;
    }
    call.host.mark_secret(&call.value);
    Ok(call.value.clone())
}

fn mask(call: &BuiltinCall) -> Result<Value> {
    let (mut text, placeholder) = (call.input_text()?.to_owned(), call.text("mask_placeholder")?);
    for secret in call.host.secrets().iter().filter(|secret| !secret.is_empty()) {
        call.budget().text_size(text.len() + text.matches(&**secret).count().saturating_mul(placeholder.len()))?;
        call.budget().spend(1 + text.len() / 64)?;
        text = text.replace(&**secret, placeholder);
    }
    Ok(text.into())
}

/// Values arrive here decrypted, so only the absence of secrets gives a certain answer.
fn is_encrypted(call: &BuiltinCall) -> Result<Value> {
    let may_be = call.value.as_str().is_some() && call.host.secrets_read() > 0;
    Ok(if may_be { unknowable("vault", Kind::Bool) } else { false.into() })
}

fn is_vaulted_file(call: &BuiltinCall) -> Result<Value> {
    let files = call.host.files();
    let path = path::join(&files.working_dir, call.input_text()?);
    Ok(if files.is_allowed(&path) {
        vault::is_vault(&files.read(&path)?.text).into()
    } else {
        unknowable("path", Kind::Bool)
    })
}
