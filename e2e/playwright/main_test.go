// These tests export sessions and scenarios to Playwright. Those with the tag components also run what they exported.
package playwright_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
