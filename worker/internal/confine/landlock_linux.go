package confine

import (
	"fmt"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// newestABI is the version of the configuration that applyLandlock asks for.
const newestABI = 11

// applyLandlock denies every access that this kernel's Landlock knows of.
func applyLandlock() (string, error) {
	// Best effort succeeds on a kernel without Landlock, so ask first.
	abi, err := landlocksys.LandlockGetABIVersion()
	if err != nil {
		return "", fmt.Errorf("it needs Linux 5.13 or later, with landlock in the lsm= boot option: %w", err)
	}
	return fmt.Sprintf("Landlock ABI %d", min(abi, newestABI)), landlock.V11.BestEffort().Restrict()
}
