//! Resolves a model name to a directory in the Hugging Face cache, and downloads missing files.
//!
//! The cache has the layout of `huggingface_hub`, so models are shared with Python:
//! `models--OWNER--NAME/refs/main` holds a commit hash, and `snapshots/HASH/` holds the files.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, fs};

use polysem_io::{Error, Progress, Result};
use tempfile::NamedTempFile;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use crate::checkpoint::WEIGHTS_FILE;
use crate::config::{CONFIG_FILE, Config};
use crate::tokenizer::{TOKENIZER_CONFIG_FILE, TOKENIZER_FILE, VOCABULARY_FILE};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(300);

/// The server and the cache for models that are opened by name.
#[derive(Clone)]
pub struct HubOptions {
    /// The base URL of the server.
    pub endpoint: String,
    /// The directory that holds downloaded models.
    pub cache_directory: PathBuf,
    /// The access token, for private and gated models.
    pub token: Option<String>,
    /// Whether a model that is not cached is an error instead of a download.
    pub is_offline: bool,
}

impl HubOptions {
    /// Reads `HF_ENDPOINT`, `HF_HOME`, `HF_HUB_CACHE`, `HF_TOKEN` and `HF_HUB_OFFLINE`, with the
    /// defaults of `huggingface_hub`.
    pub fn from_env() -> Self {
        let user_cache = match read_variable("XDG_CACHE_HOME") {
            Some(directory) => directory.into(),
            None => env::home_dir().unwrap_or_default().join(".cache"),
        };
        let home = read_variable("HF_HOME").map_or(user_cache.join("huggingface"), PathBuf::from);
        let token =
            read_variable("HF_TOKEN").or_else(|| fs::read_to_string(home.join("token")).ok());
        let offline_value = read_variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Self {
            endpoint: read_variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()),
            cache_directory: read_variable("HF_HUB_CACHE").map_or(home.join("hub"), PathBuf::from),
            token: token.map(|token| token.trim().to_owned()),
            is_offline: ["1", "on", "true", "yes"].contains(&offline_value.as_str()),
        }
    }
}

impl fmt::Debug for HubOptions {
    /// Omits the token.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("HubOptions")
            .field("endpoint", &self.endpoint)
            .field("cache_directory", &self.cache_directory)
            .field("is_offline", &self.is_offline)
            .finish_non_exhaustive()
    }
}

fn read_variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Returns the directory of a model: `source` itself, or else the cached snapshot of that name.
pub(crate) fn resolve_directory(
    source: &Path,
    options: &HubOptions,
    progress: &Progress,
) -> Result<PathBuf> {
    if source.is_dir() {
        return Ok(source.to_owned());
    }
    if source.exists() {
        return Err(Error::in_file(source.display(), "expected a model directory, got a file"));
    }
    let Some(name) = source.to_str().filter(|name| is_model_name(name)) else {
        return Err(Error::invalid(format!("the model directory {source:?} does not exist")));
    };
    let repository = options.cache_directory.join(format!("models--{}", name.replace('/', "--")));
    if let Some(snapshot) = find_cached_snapshot(&repository) {
        return Ok(snapshot);
    }
    if options.is_offline {
        return Err(Error::invalid(format!(
            "the model {name:?} is not cached in {}, and offline mode (HF_HUB_OFFLINE) is on",
            options.cache_directory.display()
        )));
    }
    Downloader { agent: create_agent(), name, options, progress }.download_snapshot(&repository)
}

/// Returns whether `name` has the form `NAME` or `OWNER/NAME`.
fn is_model_name(name: &str) -> bool {
    name.split('/').count() <= 2
        && name.split('/').all(|part| part.starts_with(|first: char| first.is_ascii_alphanumeric()))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
}

fn is_commit_hash(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn find_cached_snapshot(repository: &Path) -> Option<PathBuf> {
    let commit = fs::read_to_string(repository.join("refs").join("main")).ok()?;
    let snapshot = repository.join("snapshots").join(commit.trim());
    let is_complete = [CONFIG_FILE, WEIGHTS_FILE].iter().all(|file| snapshot.join(file).exists())
        && [TOKENIZER_FILE, VOCABULARY_FILE].iter().any(|file| snapshot.join(file).exists());
    is_complete.then_some(snapshot)
}

/// Returns an HTTP client that trusts the system's certificates.
fn create_agent() -> Agent {
    // The recommended provider adds post-quantum key exchange, but needs a large C build.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let tls_config = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    Agent::config_builder()
        .tls_config(tls_config)
        .user_agent(concat!("polysem/", env!("CARGO_PKG_VERSION")))
        .redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_recv_response(Some(RESPONSE_TIMEOUT))
        .build()
        .into()
}

struct Downloader<'a> {
    agent: Agent,
    name: &'a str,
    options: &'a HubOptions,
    progress: &'a Progress,
}

impl Downloader<'_> {
    fn download_snapshot(&self, repository: &Path) -> Result<PathBuf> {
        let commit = self.fetch_commit()?;
        let snapshot = repository.join("snapshots").join(&commit);
        let references = repository.join("refs");
        for directory in [&snapshot, &references] {
            fs::create_dir_all(directory).map_err(|error| Error::io(directory.display(), error))?;
        }
        self.download_file(&commit, CONFIG_FILE, &snapshot)?;
        // Reject an unsupported architecture before its weights are downloaded.
        Config::read(&snapshot)?;

        if !self.download_file(&commit, TOKENIZER_FILE, &snapshot)? {
            self.download_file(&commit, TOKENIZER_CONFIG_FILE, &snapshot)?;
            if !self.download_file(&commit, VOCABULARY_FILE, &snapshot)? {
                return Err(self.create_error("it has neither tokenizer.json nor vocab.txt"));
            }
        }
        if !self.download_file(&commit, WEIGHTS_FILE, &snapshot)? {
            return Err(self.create_error("it has no model.safetensors"));
        }
        let reference = references.join("main");
        fs::write(&reference, commit).map_err(|error| Error::io(reference.display(), error))?;
        Ok(snapshot)
    }

    /// Returns the commit hash of the main branch, so that all files come from one revision.
    fn fetch_commit(&self) -> Result<String> {
        let request = self.agent.head(self.format_url("main", CONFIG_FILE));
        let Some(response) = self.send_request(request)? else {
            return Err(Error::invalid(format!(
                "unknown model {:?}: it is neither a directory nor a model at {} \
                 (a private or gated model needs HF_TOKEN)",
                self.name, self.options.endpoint
            )));
        };
        match response.headers().get("x-repo-commit").map(|value| value.to_str()) {
            Some(Ok(commit)) if is_commit_hash(commit) => Ok(commit.to_owned()),
            _ => Err(self.create_error("the response has no valid X-Repo-Commit header")),
        }
    }

    /// Downloads `file` unless it is cached, and returns whether it is now in `snapshot`.
    fn download_file(&self, commit: &str, file: &str, snapshot: &Path) -> Result<bool> {
        if snapshot.join(file).exists() {
            return Ok(true);
        }
        let request = self.agent.get(self.format_url(commit, file));
        let Some(response) = self.send_request(request)? else { return Ok(false) };
        self.save_body(response, snapshot, file)?;
        Ok(true)
    }

    fn format_url(&self, revision: &str, file: &str) -> String {
        let endpoint = self.options.endpoint.trim_end_matches('/');
        format!("{endpoint}/{}/resolve/{revision}/{file}", self.name)
    }

    /// Returns `None` if the file does not exist, or the token gives no access to it.
    fn send_request(
        &self,
        mut request: RequestBuilder<WithoutBody>,
    ) -> Result<Option<Response<Body>>> {
        self.progress.advance(0)?;
        if let Some(token) = &self.options.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        match request.call() {
            Ok(response) => Ok(Some(response)),
            Err(ureq::Error::StatusCode(401 | 403 | 404)) => Ok(None),
            Err(error) => Err(self.create_error(error)),
        }
    }

    /// Writes through a temporary file, so that an interrupted download leaves no partial file.
    fn save_body(&self, response: Response<Body>, snapshot: &Path, file: &str) -> Result<()> {
        let path = snapshot.join(file);
        let mut temporary_file =
            NamedTempFile::new_in(snapshot).map_err(|error| Error::io(path.display(), error))?;
        self.progress.start_stage(&format!("downloading {file}"), response.body().content_length());
        let mut reader = response.into_body().into_reader();
        let mut buffer = vec![0; 1 << 16];
        loop {
            let byte_count = reader.read(&mut buffer).map_err(|error| self.create_error(error))?;
            if byte_count == 0 {
                break;
            }
            temporary_file
                .write_all(&buffer[..byte_count])
                .map_err(|error| Error::io(path.display(), error))?;
            self.progress.advance(byte_count as u64)?;
        }
        temporary_file.persist(&path).map_err(|error| Error::io(path.display(), error))?;
        Ok(())
    }

    fn create_error(&self, reason: impl fmt::Display) -> Error {
        Error::invalid(format!(
            "cannot download the model {:?} from {}: {reason}",
            self.name, self.options.endpoint
        ))
    }
}
