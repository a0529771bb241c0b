package config

import "testing"

func TestAnEndpointIsShownWithoutWhatMayBeAKey(t *testing.T) {
	for _, name := range []string{"provider.endpoint", "chooser.endpoint"} {
		if got := hideSecrets(key{name: name}, "https://g.test/k7Qm2xVb9LpT4wZc/v1?key=a"); got != "https://g.test/«hidden»/v1?«hidden»" {
			t.Errorf("%s: %s", name, got)
		}
	}
}
