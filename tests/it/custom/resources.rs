use super::{check, queue, queue_crd, rules};
use crate::support::Folder;

#[test]
fn a_crd_beside_its_objects_applies_with_its_defaults() {
    let crd = queue_crd(
        "{type: object, required: [mode, size], properties: {mode: {type: string, default: durable}, size: {type: integer}}}",
    );
    let (good, bad) = (queue("{size: 10}"), queue("{mode: volatile}").replace("orders", "refunds"));
    let folder = Folder::with(&[("a.yaml", &good), ("b.yaml", &bad), ("z.yaml", &crd)]);
    let output = folder.run("ksplint check --format json").exits(1);
    assert_eq!(output.findings(), ["b.yaml:4 error custom/required"]);
    assert_eq!(output.json()["findings"][0]["field"], "spec.size");
}

#[test]
fn the_nearest_crd_wins() {
    let folder = Folder::with(&[
        ("new/crds/crd.yaml", &queue_crd("{type: integer, maximum: 9}")),
        ("new/apps/queue.yaml", &queue("5")),
        ("old/crds/crd.yaml", &queue_crd("{type: integer, maximum: 3}")),
        ("old/apps/queue.yaml", &queue("5")),
    ]);
    assert_eq!(folder.run("ksplint check --format json").findings(), ["old/apps/queue.yaml:4 error custom/range"]);
}

#[test]
fn a_rule_gives_its_computed_message_at_its_field_path() {
    let crd = queue_crd(
        r#"{type: object, properties: {size: {type: integer}}, x-kubernetes-validations:
            [{rule: self.size < 3, fieldPath: .size, messageExpression: "'%d is too many'.format([self.size])"}]}"#,
    );
    let report = check(&queue("{size: 4}"), &crd).exits(1).json();
    assert_eq!(report["findings"][0]["message"], "4 is too many");
    assert_eq!(report["findings"][0]["field"], "spec.size");
}

#[test]
fn an_unchanged_invalid_value_is_a_warning() {
    let state = queue_crd("{type: integer, maximum: 3}") + "---\n" + &queue("5");
    assert_eq!(rules(&check(&queue("5"), &state)), ["warning custom/range"]);
    assert_eq!(rules(&check(&queue("6"), &state)), ["error custom/range"]);
}

#[test]
fn an_update_cannot_repeat_an_item_that_was_there_once() {
    let list = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [port], \
                items: {type: object, required: [port], properties: {port: {type: integer}}}}";
    let state = queue_crd(list) + "---\n" + &queue("[{port: 53}, {port: 54}]");
    assert_eq!(rules(&check(&queue("[{port: 53}, {port: 53}]"), &state)), ["error custom/duplicate"]);
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_unchecked() {
    for rule in ["self.fromTheFuture()", "self >"] {
        let output = check(
            &queue("5"),
            &queue_crd(&format!("{{type: integer, x-kubernetes-validations: [{{rule: '{rule}'}}]}}")),
        );
        assert_eq!(rules(&output.success()), ["warning unchecked/cel"], "{rule}");
    }
}

#[test]
fn a_transition_from_a_version_that_a_webhook_converts_is_unchecked() {
    let old = queue("5").replace("/v1", "/v1beta1");
    for rule in ["{rule: self == oldSelf}", "{rule: oldSelf.hasValue(), optionalOldSelf: true}"] {
        let crd = queue_crd(&format!("{{type: integer, x-kubernetes-validations: [{rule}]}}"));
        assert_eq!(rules(&check(&queue("5"), &format!("{crd}---\n{old}"))), [""; 0], "{rule}");
        let hooked = format!("{crd}  conversion: {{strategy: Webhook}}\n---\n{old}");
        assert_eq!(rules(&check(&queue("6"), &hooked)), ["warning unchecked/cel"], "{rule}");
    }
}

#[test]
fn of_equally_near_crds_one_that_admits_counts() {
    let (old, new) = ("{type: object}", "{type: object, properties: {durable: {type: boolean}}}");
    let (old, new) = (queue_crd(old), queue_crd(new));
    let judged = |spec| {
        let files =
            [("releases/1.0.yaml", &old), ("config/crd/bases/queues.yaml", &new), ("samples/queue.yaml", &queue(spec))];
        Folder::with(&files.map(|(name, text)| (name, text.as_str()))).check("").findings()
    };
    assert_eq!(judged("{durable: true}"), [""; 0]);
    assert_eq!(judged("{durable: true, size: 1}"), ["samples/queue.yaml:4 error schema/unknown-field"]);
}

#[test]
fn a_slip_in_a_kind_of_a_known_group_is_told() {
    let told = |kind: &str| {
        let output = check(&queue("{}").replace("Queue", kind), &queue_crd("{type: object}"));
        let found = rules(&output).into_iter().find(|rule| rule.ends_with("api/misspelled-kind"));
        assert_eq!(found.is_some(), output.stdout.contains("did you mean `Queue`?"));
        found.unwrap_or_default()
    };
    assert_eq!(["Qeue", "Queues"].map(told), ["warning api/misspelled-kind"; 2]);
    assert_eq!(told("queue"), "error api/misspelled-kind");
    assert_eq!(["Topic", "QueueSet"].map(told), [""; 2]);
}
