// These tests cover pictures and PDFs, and the masking of secrets in them.
package capture_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
