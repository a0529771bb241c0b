package browser

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// disabledFeatures go in one flag, since Chromium heeds only the last of its kind.
func disabledFeatures(o Options) string {
	features := []string{
		// Requests that no page made.
		"Prerender2", "Translate", "AutofillServerCommunication", "OptimizationHints", "MediaRouter",
		"DialMediaRouteProvider", "NetworkTimeServiceQuerying", "PreconnectToSearch",
		// An http address must stay the origin that the policy checked.
		"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable",
		// A page must take input from its first frame.
		"PaintHolding",
		// A spare belongs to one context, so with a context for each session it is mostly thrown away.
		"SpareRendererForSitePerProcess",
		// It builds a new frame and compositor for each page of one site, which isolates nothing more.
		"RenderDocument",
		// They draw a frame after every click and key, and hold the page's tasks until then. Settling waits for a frame where one matters.
		"DeferRendererTasksAfterInput", "UrgentMainFrameForInput",
		// Each would cost the full browser a renderer for every window.
		"WebUIOmniboxPopup", "WebUIOmniboxAimPopup",
		// On macOS a browser that is killed would leave a copy of its app behind.
		"MacAppCodeSignClone",
		// Edge would sign a new profile in to the system's account, and make this copy the one that links open.
		"msForceBrowserSignIn", "msEdgeUpdateLaunchServicesPreferredVersion",
	}
	if o.Enclosed {
		// Each has the browser itself send a POST for a page, where no request can be paused.
		features = append(features, "Reporting", "NetworkErrorLogging", "FedCm", "BackgroundFetch", "ConversionMeasurement",
			"InterestGroupStorage", "PrivateAggregationApi", "SharedStorageAPI", "DeviceBoundSessions")
	}
	return strings.Join(features, ",")
}

// flags suit both the headless shell and the full browser, since a wrapper script may start
// either; each ignores what it does not know.
func flags(o Options, at Places) []string {
	args := []string{
		"--remote-debugging-pipe",
		"--no-startup-window", "--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
		"--disable-features=" + disabledFeatures(o),

		// The shell does not isolate sites unless told to.
		"--site-per-process",
		// A page restored from this cache makes no request, so it would pass no check.
		"--disable-back-forward-cache",

		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-domain-reliability", "--disable-client-side-phishing-detection", "--disable-field-trial-config",
		"--disable-extensions", "--disable-default-apps", "--disable-component-extensions-with-background-pages",
		"--disable-breakpad", "--metrics-recording-only", "--disable-updater-scheduler", "--disable-edgeupdater",
		// The full browser calls these two services despite the flags above, so give them no address.
		"--component-updater=url-source=about:blank",
		`--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}`,

		// Every tab is being driven, whether or not it is in front.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
		"--disable-renderer-backgrounding", "--disable-ipc-flooding-protection",
		"--disable-hang-monitor", "--disable-popup-blocking", "--disable-prompt-on-repost", "--allow-pre-commit-input",
		"--force-color-profile=srgb",
		// Without a mouse attached, pages would serve their touch layout. 2 is hover; 4 is a fine pointer.
		// A middle click would paste what another session has selected.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4," +
			"dnsPrefetchingEnabled=false,middleClickPasteAllowed=false",
	}
	if o.Enclosed {
		args = append(args, "--ignore-certificate-errors-spki-list="+at.ProxyKey)
	}
	if o.Headless {
		args = append(args, "--headless", "--hide-scrollbars", "--mute-audio")
	}
	if runtime.GOOS == "linux" {
		// There its own process has no sandbox, so it would cost 10 MB and guard nothing.
		args = append(args, "--enable-features=NetworkServiceInProcess2")
		if sharedMemoryIsSmall() {
			args = append(args, "--disable-dev-shm-usage")
		}
	}
	return slices.Concat(args, noUDPFlags(), operatorFlags(o, at))
}

// noUDPFlags stop what would bypass a proxy. The shell reads the first, the full browser the second.
func noUDPFlags() []string {
	return []string{
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--disable-quic",
	}
}

// noKeyringFlags keep away from the user's keyring, which may prompt. They also give every run of
// a profile, in the shell or the full browser, the same key for its cookies.
func noKeyringFlags() []string { return []string{"--password-store=basic", "--use-mock-keychain"} }

// operatorFlags carry the settings that hold for whatever is started.
func operatorFlags(o Options, at Places) (args []string) {
	if !sandboxed(o) {
		args = append(args, "--no-sandbox")
	}
	if o.IgnoreHTTPSErrors {
		args = append(args, "--ignore-certificate-errors")
	}
	if at.Proxy != "" {
		args = append(args, "--proxy-server="+at.Proxy)
	}
	if at.Proxy != "" && at.ProxyLoopback {
		args = append(args, "--proxy-bypass-list=<-loopback>")
	}
	return args
}

// sandboxed allows for Chromium refusing to run its sandbox as root.
func sandboxed(o Options) bool { return !o.NoSandbox && os.Geteuid() != 0 }

// minSharedMemory is the room in /dev/shm below which large pages crash. Containers get 64 MiB.
const minSharedMemory = 1 << 30

func sharedMemoryIsSmall() bool {
	var fs unix.Statfs_t
	return unix.Statfs("/dev/shm", &fs) != nil || fs.Bavail*uint64(fs.Bsize) < minSharedMemory
}

// preferences turn off what the full browser has no flag for. 2 means "never predict".
// Without restore_on_startup it drops session cookies with its last window; see withholdTabs.
// A PDF is downloaded, as by the headless shell, because its viewer cannot be read.
const preferences = `{
	"session": {"restore_on_startup": 1},
	"credentials_enable_service": false,
	"profile": {"password_manager_leak_detection": false},
	"autofill": {"profile_enabled": false, "credit_card_enabled": false},
	"plugins": {"always_open_pdf_externally": true},
	"translate": {"enabled": false},
	"net": {"network_prediction_options": 2},
	"safebrowsing": {"enabled": false},
	"search": {"suggest_enabled": false},
	"alternate_error_pages": {"enabled": false}
}`
