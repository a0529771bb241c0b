// These tests cover the ways to sign in: HTTP passwords and headers, password managers, codes, passkeys and certificates.
package signin_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
