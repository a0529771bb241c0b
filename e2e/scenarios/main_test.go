// These tests cover `tabrein test`, and the exports that it replays.
package scenarios_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
