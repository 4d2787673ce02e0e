//! Opens and seals Ansible vaults: AES-256 in counter mode, with keys from PBKDF2 and an HMAC over the ciphertext.

use std::rc::Rc;

use aes::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::source::{Budget, Error, ErrorKind, Files, Result, bail};

const HEADER: &str = "$ANSIBLE_VAULT";
const ROUNDS: u32 = 10_000;

pub fn is_vault(text: &str) -> bool {
    text.starts_with(HEADER) && text.is_ascii()
}

#[derive(Default)]
pub struct Vault {
    pub passwords: Vec<Rc<str>>,
    /// For each password that was named but not read, a sentence that says why.
    pub withheld: Vec<String>,
}

impl Vault {
    /// `named` come from the user's flags and must be readable. `configured` may well be absent from a CI machine.
    pub fn new(files: &Files, named: &[String], configured: &[String]) -> Result<Self> {
        let mut vault = Self::default();
        for id in named {
            files.allow(&files.absolute(vault_source(id)));
            vault.add(files, id)?;
        }
        for id in configured {
            if let Err(error) = vault.add(files, id) {
                let help = error.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
                vault.withheld.push(format!("The configured vault password is not used: {}{help}.", error.message));
            }
        }
        Ok(vault)
    }

    fn add(&mut self, files: &Files, id: &str) -> Result<()> {
        let path = files.absolute(vault_source(id));
        let shown = files.display(&path);
        if matches!(vault_source(id), "prompt" | "prompt_ask_vault_pass") {
            self.withheld.push("kjinja does not prompt for a vault password; pass `--vault-password-file`.".to_owned());
        } else if files.is_executable(&path) {
            self.withheld.push(format!(
                "The vault password script `{shown}` was not run; pass a file that holds the password and is not executable."
            ));
        } else {
            // An error's place would show the password.
            let file = files.read(&path).map_err(|mut error| {
                error.place = None;
                error
            })?;
            // An earlier password may open a file that holds the next one.
            let opened = if is_vault(&file.text) { self.open(&file.text, &files.budget)? } else { None };
            match opened.as_deref().unwrap_or(&file.text).trim_ascii() {
                "" => bail!(Vault, "the vault password file `{shown}` is empty"),
                password => self.passwords.push(password.into()),
            }
        }
        Ok(())
    }

    /// `None` if the password that it needs may be one that kjinja does not have.
    pub fn open(&self, text: &str, budget: &Budget) -> Result<Option<String>> {
        let envelope = Envelope::parse(text).ok_or_else(|| {
            Error::new(ErrorKind::Vault, "this vault is damaged")
                .help("it must be a `$ANSIBLE_VAULT;1.1;AES256` line, then hexadecimal lines exactly as `ansible-vault` wrote them")
        })?;
        for password in &self.passwords {
            budget.spend(ROUNDS as usize * 10)?;
            if let Some(bytes) = envelope.open(password) {
                return Ok(Some(String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
        if self.passwords.is_empty() || !self.withheld.is_empty() {
            return Ok(None);
        }
        let label = envelope.label.map_or_else(String::new, |label| format!(" for the vault id `{label}`"));
        Err(Error::new(ErrorKind::Vault, "none of the given passwords opens this vault")
            .help(format!("pass the password{label}, or none at all to leave what it holds unknown")))
    }
}

struct Envelope<'a> {
    label: Option<&'a str>,
    salt: Vec<u8>,
    signature: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl<'a> Envelope<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut lines = text.lines();
        let header: Vec<_> = lines.next()?.split(';').map(str::trim).collect();
        let [HEADER, _version, "AES256", label @ ..] = &header[..] else { return None };
        let body = hex::decode(lines.collect::<String>()).ok()?;
        let mut parts = body.splitn(3, |&byte| byte == b'\n').map(|part| hex::decode(part).ok());
        let (salt, signature, ciphertext) = (parts.next()??, parts.next()??, parts.next()??);
        Some(Self { label: label.first().copied(), salt, signature, ciphertext })
    }

    fn open(&self, password: &str) -> Option<Vec<u8>> {
        let (mut cipher, signer) = keys(password, &self.salt)?;
        signer.chain_update(&self.ciphertext).verify_slice(&self.signature).ok()?;
        let mut bytes = self.ciphertext.clone();
        cipher.apply_keystream(&mut bytes);
        bytes.truncate(bytes.len().checked_sub(usize::from(*bytes.last()?))?);
        Some(bytes)
    }
}

fn keys(password: &str, salt: &[u8]) -> Option<(ctr::Ctr128BE<aes::Aes256>, Hmac<Sha256>)> {
    let mut keys = [0; 80];
    pbkdf2::pbkdf2_hmac::<Sha256>(password.as_bytes(), salt, ROUNDS, &mut keys);
    let (cipher_key, signing_key, counter) = (&keys[..32], &keys[32..64], &keys[64..]);
    Some((KeyIvInit::new_from_slices(cipher_key, counter).ok()?, KeyInit::new_from_slice(signing_key).ok()?))
}

/// Encrypts bytes as `ansible-vault` would with this salt.
pub fn seal(plain: &[u8], password: &str, salt: &[u8], label: Option<&str>, budget: &Budget) -> Result<String> {
    budget.spend(ROUNDS as usize * 10)?;
    budget.text_size((plain.len() + salt.len()).saturating_mul(4))?;
    let Some((mut cipher, signer)) = keys(password, salt).filter(|_| !salt.is_empty()) else {
        bail!(Vault, "a vault's salt cannot be empty");
    };
    let padding = 16 - plain.len() % 16;
    let mut bytes = [plain, &vec![padding as u8; padding]].concat();
    cipher.apply_keystream(&mut bytes);
    let signature = signer.chain_update(&bytes).finalize().into_bytes();
    let body = [salt, &signature, &bytes].map(hex::encode).join("\n");
    let header = label.map_or(format!("{HEADER};1.1;AES256\n"), |label| format!("{HEADER};1.2;AES256;{label}\n"));
    Ok(body.as_bytes().chunks(40).fold(header, |text, line| text + &hex::encode(line) + "\n"))
}

/// What follows the label in a vault id, `LABEL@FILE`.
pub fn vault_source(id: &str) -> &str {
    id.split_once('@').filter(|(label, _)| !label.contains('/')).map_or(id, |(_, source)| source)
}
