package browser

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile"
)

// restrictionFile holds 1 where AppArmor grants user namespaces, which Chromium's sandbox needs, only to programs
// with a profile. Ubuntu does so from 23.10 on, and has profiles for the branded browsers alone.
const restrictionFile = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

func isRestricted(file string) bool { return strings.TrimSpace(string(userfile.Head(file, 8))) == "1" }

// startableFirst leaves Chromium and the shells for last where they would have no sandbox.
func startableFirst(all []candidate, needsSandbox bool, file string) []candidate {
	if !needsSandbox || !isRestricted(file) {
		return all
	}
	return preferring(all, func(c candidate) bool { return c.product != Chromium })
}

// preferring puts the wanted ones first, and keeps the order otherwise.
func preferring(all []candidate, wanted func(candidate) bool) []candidate {
	unwanted := func(c candidate) bool { return !wanted(c) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(all), unwanted), slices.DeleteFunc(slices.Clone(all), wanted))
}

func sandboxHint(file string) string {
	const otherwise = "if the machine is isolated already, pass --no-browser-sandbox."
	if isRestricted(file) {
		return "AppArmor lets only browsers that it has a profile for start their sandbox here, as on Ubuntu. " +
			"Install Google Chrome from its .deb, and Tabrein will use it; " + otherwise
	}
	return "Chromium's sandbox cannot start here. Allow unprivileged user namespaces or install the chromium-sandbox package; " + otherwise
}
