// These tests cover what each action does to a page, judged by what the server saw.
package actions_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
