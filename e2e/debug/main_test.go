// These tests cover the console, the network log, tab_evaluate and our hooks in a page.
package debug_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
