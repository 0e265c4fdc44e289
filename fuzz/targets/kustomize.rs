#![no_main]

libfuzzer_sys::fuzz_target!(init: ksp::fuzz::init(), |data: &[u8]| ksp::fuzz::kustomize(data));
