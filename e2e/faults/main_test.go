// These tests cover bad input, limits, hangs, crashes and leaks.
package faults_test

import (
	"testing"

	"github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
