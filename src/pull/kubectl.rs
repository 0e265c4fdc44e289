//! Reading from a cluster with the user's kubectl. Its only verb is `get`.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::program::output_of;

pub(crate) struct Kubectl {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

impl Kubectl {
    pub(super) fn context_name(&self) -> Result<String, String> {
        match &self.context {
            Some(context) => Ok(context.clone()),
            None => Ok(self.run(&["config", "current-context"])?.trim().to_owned()),
        }
    }

    /// What the server has at `path`.
    pub(super) fn raw(&self, path: &str) -> Result<String, String> {
        self.run(&["get", &format!("--raw={path}")])
    }

    pub(super) fn raw_json(&self, path: &str) -> Result<Value, String> {
        parse(&self.raw(path)?)
    }

    /// The objects of a kind that `filters` let through.
    pub(super) fn list(&self, api_version: &str, kind: &str, filters: &[String]) -> Result<Vec<Value>, String> {
        let (group, version) = crate::document::split_api_version(api_version);
        let resource = format!("{kind}.{version}.{group}");
        let filters = filters.iter().map(String::as_str);
        let arguments: Vec<&str> =
            ["get", "--output=json"].into_iter().chain(filters).chain(["--", &resource]).collect();
        match parse(&self.run(&arguments)?)?.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err("kubectl's answer is not a list".into()),
        }
    }

    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new("kubectl");
        if let Some(kubeconfig) = &self.kubeconfig {
            command.arg("--kubeconfig").arg(kubeconfig);
        }
        command.args(self.context.iter().map(|context| format!("--context={context}")));
        // The user's aliases and default flags could change what is asked.
        command.env("KUBERC", "off");
        Ok(String::from_utf8_lossy(&output_of(command.args(arguments), b"")?).into_owned())
    }
}

fn parse(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("kubectl's answer is not JSON: {error}"))
}
