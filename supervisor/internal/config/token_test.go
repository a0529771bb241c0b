package config

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestShortHTTPTokenIsRefused(t *testing.T) {
	for length, fit := range map[int]bool{minTokenLength - 1: false, minTokenLength: true} {
		vault := credential.NewVault(credential.Grants{}, func(string) (string, bool) { return strings.Repeat("x", length), true })
		if token, err := (Settings{}).ReadHTTPToken(vault); (err == nil) != fit || (token != "") != fit {
			t.Errorf("%d characters: got %q, %v", length, token, err)
		}
	}
}
