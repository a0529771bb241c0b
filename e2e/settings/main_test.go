// These tests cover settings, trust, and the commands that set up and tidy.
package settings_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
