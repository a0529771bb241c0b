//go:build clients

// These tests run real MCP clients from npm, after `tabrein setup --client`, against a stand-in for their model.
package clients_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
