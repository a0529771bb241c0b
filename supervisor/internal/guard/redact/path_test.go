package redact

import "testing"

func TestWhichSegmentsOfAPathMayBeAKey(t *testing.T) {
	const host = "https://0123456789abcdef0123.test/"
	for segment, want := range map[string]bool{
		"sk-ant-api03-abcdefghijkl": true, "0123456789abcdef0123456789abcdef": true, "123e4567-e89b-12d3-a456-426614174000": true,
		"k7Qm2xVb9LpT4wZc": true, "k7Qm2xVb%39LpT4wZc": true, "pk-gate-x7k2mqa-9fj3lzq-w8rt5ya-b4nc6di": true,
		"key=Zq8x-Lm2v&token=Zq8x-Lm2v": true, "": false,
		"v1beta": false, "openai": false, "gpt-4o-mini-2024-07-18": false, "Meta-Llama-3.1-70B-Instruct-FP8": false,
		"my-project-123456789012": false, "us-central1": false, "compatible-mode": false, "serving-endpoints": false,
	} {
		address, shown := host+segment+"/v1?x=/0123456789abcdef", host+"«hidden»/v1?x=/0123456789abcdef"
		if !want {
			shown = address
		}
		if got := HidePathTokens(address); got != shown {
			t.Errorf("%q: %s", segment, got)
		}
	}
}
