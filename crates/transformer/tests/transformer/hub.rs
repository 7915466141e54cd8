//! Downloads and the cache, against a mock server on the loopback interface.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use polysem_io::{Progress, Result};
use polysem_transformer::{HubOptions, MaskedLanguageModel};
use tempfile::TempDir;

use crate::fixture::{Fixture, assert_error_contains};

/// Starts a server with one model, and returns options for it with their cache directory.
fn start_server() -> (HubOptions, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    Fixture::create_bert().write(directory.path());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let options = HubOptions {
        endpoint: format!("http://{}", listener.local_addr().unwrap()),
        cache_directory: directory.path().join("cache"),
        token: Some("secret".into()),
        is_offline: false,
    };
    let model_directory = directory.path().to_owned();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            send_response(stream.unwrap(), &model_directory);
        }
    });
    (options, directory)
}

/// Serves the model under the owner `test`. The model's name selects a failure.
fn send_response(mut stream: TcpStream, model_directory: &Path) {
    let lines = BufReader::new(&stream).lines().map(|line| line.unwrap());
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = request[0].split(' ').nth(1).unwrap();
    if path.starts_with("/test/disconnected/") {
        return;
    }
    let file = path.rsplit('/').next().unwrap();
    let is_authorized = request.iter().any(|line| line.ends_with("Bearer secret"));
    let (status, mut body) = match fs::read(model_directory.join(file)) {
        Ok(_) if !is_authorized => (401, Vec::new()),
        Ok(body) if path.starts_with("/test/") => (200, body),
        _ => (404, Vec::new()),
    };
    let header = format!(
        "HTTP/1.1 {status} Status\r\nContent-Length: {}\r\nX-Repo-Commit: abc123\r\n\
         Connection: close\r\n\r\n",
        body.len()
    );
    if request[0].starts_with("HEAD") {
        body.clear();
    } else if path.starts_with("/test/truncated/") && file == "model.safetensors" {
        body.truncate(100);
    }
    stream.write_all(&[header.into_bytes(), body].concat()).unwrap();
}

fn open_model(name: &str, options: &HubOptions) -> Result<MaskedLanguageModel> {
    MaskedLanguageModel::open_with_hub(name, options, &Progress::default())
}

#[test]
fn open_downloads_once_and_then_works_offline() {
    let (options, _directory) = start_server();
    let offline_options = HubOptions { is_offline: true, ..options.clone() };
    assert_error_contains(open_model("test/tiny", &offline_options), "is not cached");
    open_model("test/tiny", &options).unwrap();
    let snapshot = options.cache_directory.join("models--test--tiny/snapshots/abc123");
    assert!(snapshot.join("model.safetensors").exists());
    open_model("test/tiny", &offline_options).unwrap();
}

#[test]
fn open_reports_unknown_and_private_models() {
    let (options, _directory) = start_server();
    assert_error_contains(open_model("other/tiny", &options), "unknown model \"other/tiny\"");
    assert_error_contains(open_model("../other", &options), "does not exist");
    assert!(!format!("{options:?}").contains("secret"));
    let anonymous_options = HubOptions { token: None, ..options };
    assert_error_contains(open_model("test/tiny", &anonymous_options), "HF_TOKEN");
}

#[test]
fn open_reports_network_failures_and_caches_no_partial_file() {
    let (options, _directory) = start_server();
    assert_error_contains(open_model("test/disconnected", &options), "cannot download the model");
    assert_error_contains(open_model("test/truncated", &options), "cannot download the model");
    let snapshot = options.cache_directory.join("models--test--truncated/snapshots/abc123");
    assert_eq!(fs::read_dir(snapshot).unwrap().count(), 2);
}
