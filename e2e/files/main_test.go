// These tests cover uploads, downloads, evidence and the audit log.
package files_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
