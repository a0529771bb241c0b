package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type openArgs struct {
	URL string `json:"url" max:"16384"`
	inSession
	Viewport       *protocol.Viewport `json:"viewport"`
	Device         string             `json:"device" max:"100" doc:"iPhone 15, iPad…"`
	ColorScheme    string             `json:"color_scheme" enum:"light,dark"`
	AllowedOrigins []string           `json:"allowed_origins"`
	Dialogs        string             `json:"dialogs" enum:"ask,accept,dismiss"`
	StorageState   string             `json:"storage_state" max:"4096" doc:"from tab_state"`
	Profile        string             `json:"profile" doc:"a name; keeps sign-ins"`
	Browser        string             `json:"browser" max:"100" doc:"from tab_list"`
	CurrentTab     bool               `json:"current_tab" schema:"hidden"`
}

// Open is tab_open.
var Open = defineJob(Spec{
	Name: "tab_open", Effect: Browses, Core: true, FreshRoots: true,
	Summary:    "Open an isolated browser session; returns a snapshot. session_id is needed only if several are open.",
	See:        []string{"snapshots.md", "profiles.md", "attach.md"},
	Positional: []string{"url"},
	Shell: Help{
		Usage: "[URL]", Short: "Open a session at an address, or send the open one there", PathArg: "storage_state",
		Examples: []string{
			"open localhost:3000", "open app.example.com --allow-origin https://app.example.com",
			"open localhost:3000 --session phone --device 'Pixel 8'", "open localhost:3000 --viewport 800x600",
		},
	},
}, func(h Host, in openArgs) (_ Job, err error) {
	setup := session.Setup{
		Viewport: in.Viewport, ColorScheme: in.ColorScheme, Dialogs: in.Dialogs, DeviceName: in.Device,
		StorageState: in.StorageState, Profile: in.Profile, Browser: in.Browser, CurrentTab: in.CurrentTab,
		Observer: &companion{models: newModels(h.Pool)},
	}
	if setup.AllowedOrigins, err = config.ParseAllowedOrigins(in.AllowedOrigins); err != nil {
		return Job{}, err
	}
	if setup.Device, err = findDevice(in.Device); err != nil {
		return Job{}, err
	}
	turn, err := h.Pool.Queue(in.SessionID, session.Open)
	if err != nil {
		return Job{}, err
	}
	return Job{[]*session.Turn{turn}, func(ctx context.Context) (Result, error) {
		page, err := turn.Open(ctx, setup, in.URL)
		return snapshotResult{page}, err
	}}, nil
})
