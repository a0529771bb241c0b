//go:build components

// These tests cover real component libraries, which `make test-components` installs.
package components_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
