//! Other people's schemas and clients, which keep the fakes and our requests honest.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use base64_simd::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::exchange::Case;
use crate::servers::dovecot::make_certificates;
use crate::servers::relay::Line;
use crate::servers::{MailServer, SECRET, SECRET_REFERENCE, WRONG_REFERENCE, free_port, wait_for};
use crate::support::shared;
use crate::*;

fn python(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/servers/peers").join(script));
    command
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Uses every kind of request, and has a script check them and their answers. Returns what it prints.
fn validate(case: Case, script: &str, schemas: &str) -> String {
    let Case { fake, scratch, .. } = case.with_everything();
    fake.tenant().add(ADA, "Contacts", "IPM.DistList", &mail("movers"));
    fake.add(ADA, "@archivemsgfolderroot/2019", &mail("old"));
    fake.set_group("leavers@example.org", &[ADA]);
    scratch.ok(&["server", "groups", "post"]);
    scratch.ok(&["server", "mailboxes", "post"]);
    scratch.run(&["import", "--server", "post", "--group", "leavers@example.org"]).exits(3);
    fake.delete(ADA, "inbox1");
    fake.add(ADA, "INBOX", &mail("newcomer"));
    import(&scratch, 3);
    let log = fake.http.take_log().into_iter().map(|(request, response)| {
        json!({"target": request.target, "request": request.body, "status": response.status, "answer": response.body})
    });
    let log = scratch.write("log.json", Value::from_iter(log).to_string());
    output(python(script).arg(shared().join("facts/schemas").join(schemas)).arg(log))
}

#[test]
#[ignore = "needs ../shared and Python's xmlschema"]
fn ews_requests_and_answers_are_valid_by_the_schemas() {
    let operations = "ExpandDL FindFolder GetAttachment GetFolder GetItem GetSearchableMailboxes SyncFolderItems\n";
    assert_eq!(validate(Case::ews(), "check_xsd.py", "ews"), operations);
}

#[test]
#[ignore = "needs ../shared and Python"]
fn graph_paths_and_properties_are_in_the_csdl() {
    let types = validate(Case::graph(), "check_csdl.py", "graph/v1.0-Prod.csdl");
    for expected in ["contact", "event", "group", "mailFolder", "mailboxFolder", "message", "todoTask", "user"] {
        assert!(types.lines().any(|own| own == expected), "{types}");
    }
}

#[test]
#[ignore = "needs Python's exchangelib"]
fn exchangelib_lists_and_fetches_from_the_ews_fake() {
    let Case { fake, .. } = Case::ews();
    fake.add(ADA, "INBOX/Projects", &mail("nested"));
    let url = format!("{}/EWS/Exchange.asmx", fake.http.url);
    let seen: Value =
        serde_json::from_str(&output(python("read_ews.py").args([&url, "archiver", SECRET, ADA]))).unwrap();
    assert_eq!(seen["INBOX"], json!([1, 2, 3, 4, 5].map(|number| mail(&format!("inbox{number}")))));
    assert_eq!(seen["Projects"], json!([mail("nested")]));
}

#[test]
#[ignore = "needs openssl and Python's pyspnego"]
fn ntlm_is_bound_to_the_certificate_also_through_a_proxy() {
    for (hash, username) in [("sha256", r"CORP\archiver"), ("sha384", "archiver@corp.example")] {
        let Case { fake, scratch, .. } = Case::ews();
        make_certificates(&scratch.path(""), hash);
        let (domain, user) = username.split_once('\\').unwrap_or(("", username));
        let (users, port) = (scratch.write("users", format!("{domain}:{user}:{SECRET}\n")), free_port());
        let mut front = python("ntlm_front.py");
        front.args([&port.to_string(), &fake.http.url, SECRET, hash]).current_dir(scratch.path(""));
        let mut front = front.env("NTLM_USER_FILE", users).spawn().unwrap();
        wait_for(port, &mut front);
        let (proxy, line) = servers::relay::start(port, Line { is_proxy: true, ..Line::default() });
        let settings = format!(
            "kind = \"ews\"\nurl = \"https://127.0.0.1:{port}\"\nusername = {username:?}\nca_file = {:?}\n\
             proxy = \"http://127.0.0.1:{proxy}\"\npassword = ",
            scratch.path("ca.pem")
        );
        let outcomes = [SECRET_REFERENCE, WRONG_REFERENCE].map(|password| {
            configure(&scratch, &(settings.clone() + password));
            (scratch.run(&["import", "--server", "post", ADA]).code, errors(&scratch).concat())
        });
        front.kill().and_then(|()| front.wait()).unwrap();
        assert_eq!(outcomes[0], (0, String::new()));
        assert!(outcomes[1].1.contains("the password is wrong"), "{outcomes:?}");
        assert!(line.said.lock().unwrap().starts_with(&format!("CONNECT 127.0.0.1:{port} ")));
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_certificate_signs_an_assertion_that_openssl_accepts() {
    let Case { fake, scratch, .. } = Case::graph();
    make_certificates(&scratch.path(""), "sha256");
    let proof = format!(
        "certificate = {:?}\nprivate_key = {{ file = {:?} }}",
        scratch.path("server.pem"),
        scratch.path("server.key")
    );
    configure(&scratch, &fake.settings().replace(&format!("client_secret = {SECRET_REFERENCE}"), &proof));
    import(&scratch, 0);

    let request = fake.http.take_log().remove(0).0;
    let form: HashMap<_, _> = url::form_urlencoded::parse(request.body.as_bytes()).collect();
    let (signed, signature) = form["client_assertion"].rsplit_once('.').unwrap();
    scratch.write("signed", signed);
    scratch.write("signature", URL_SAFE_NO_PAD.decode_to_vec(signature).unwrap());
    let openssl = |words: &str| output(Command::new("openssl").args(words.split(' ')).current_dir(scratch.path("")));
    openssl(
        "dgst -sha256 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:32 -prverify server.key -signature signature signed",
    );

    let parts: Vec<Value> = signed
        .split('.')
        .map(|part| serde_json::from_slice(&URL_SAFE_NO_PAD.decode_to_vec(part).unwrap()).unwrap())
        .collect();
    let thumbprint = hex::encode_upper(URL_SAFE_NO_PAD.decode_to_vec(parts[0]["x5t#S256"].as_str().unwrap()).unwrap());
    assert!(openssl("x509 -in server.pem -noout -fingerprint -sha256").replace(':', "").contains(&thumbprint));
    assert_eq!(parts[1]["aud"], format!("{}{}", fake.http.url, request.target));
    assert_eq!([&parts[0]["alg"], &parts[1]["iss"], &parts[1]["sub"]], ["PS256", "app", "app"]);
}
