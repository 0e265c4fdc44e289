//! A webhook that refuses Pods with floating image tags:
//! `cargo run --example validator -- CERT_DIR [ADDRESS]`

use ksp::Request;
use ksp::serve::{Certificate, Decision, Registry, ValidationError, Webhook};

fn pinned_images(request: &Request) -> Result<Decision, ValidationError> {
    // A delete has no new object.
    let Some(pod) = request.object else { return Ok(Decision::allow()) };
    for container in pod.root().dig("spec.containers").items() {
        let image = container.get("image");
        let name = image.str().rsplit('/').next().unwrap_or_default();
        if !name.contains(':') || name.ends_with(":latest") {
            return Ok(Decision::deny(format!("{}: pin {} to a version", image.path(), image.str())));
        }
    }
    let has_team = pod.root().dig("metadata.labels.team").is_set();
    Ok(if has_team { Decision::allow() } else { Decision::allow().warn("this Pod has no team label") })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let certificate = Certificate::from_dir(arguments.next().ok_or("usage: validator CERT_DIR [ADDRESS]")?)?;
    let address = arguments.next().as_deref().unwrap_or("127.0.0.1:9443").parse()?;

    let registry = Registry::default();
    registry.register("v1.Pod", pinned_images)?;
    Ok(Webhook::new(certificate, registry).address(address).run()?)
}
