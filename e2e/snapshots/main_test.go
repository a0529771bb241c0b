// These tests cover what snapshots, searches and extractions show of a page.
package snapshots_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
