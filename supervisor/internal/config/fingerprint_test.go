package config

import "testing"

// A shell call compares its fingerprint with that of a supervisor which an earlier release may have
// started. If these change, its open sessions are refused after an upgrade. See Fingerprint.
func TestFingerprintsAreThoseOfTheFirstRelease(t *testing.T) {
	t.Setenv("HOME", "/nobody")
	t.Setenv("XDG_CONFIG_HOME", "/nobody/config")
	t.Setenv("XDG_STATE_HOME", "/nobody/state")
	for want, args := range map[string][]string{
		"2e7cea44ff0e7613894ac0c55669e67dd83ac07181c97e48cf512166b06100ff": nil,
		"a2512ef0122556445f5337f749821fecef3e340f5686ab2cca65331fbdf759be": {
			"--allow-origin=https://app.example", "--resource-origin=https://*.cdn.example", "--proxy=http://ada:pw@proxy.example:3128",
			"--credential=pw=env:APP_PASSWORD@https://app.example", "--upload-dir=/usr/share", "--script=off", "--profile=work",
			"--provider=anthropic", "--model=some-model", "--api-key-env=KEY",
		},
	} {
		settings, err := LoadProject("/usr", []CommandLine{{Dir: "/usr", Args: args}})
		if got := settings.Fingerprint(); got != want || err != nil {
			t.Errorf("%q: got %s, %v", args, got, err)
		}
	}
}
