// These tests cover the promises of docs/security.md: origins, stray input and secrets.
package security_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
