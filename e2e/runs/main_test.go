// These tests cover `tabrein run` and the task tools, against stand-in models.
package runs_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
