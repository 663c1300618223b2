#![cfg_attr(not(test), no_main)]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    guessd::fuzzing::wire_log(input);
});
