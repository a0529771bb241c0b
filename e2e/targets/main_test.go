// These tests cover which element a target or a ref reaches, and which it must not.
package targets_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
