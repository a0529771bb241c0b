// These tests cover MCP over HTTP, and what clients declare: roots and capabilities.
package mcp_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
