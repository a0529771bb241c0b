package tools

import (
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const (
	safari       = " like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
	iPhoneAgent  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0" + safari
	iPadAgent    = "Mozilla/5.0 (iPad; CPU OS 18_0" + safari
	android      = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0"
	phoneAgent   = android + " Mobile Safari/537.36"
	tabletAgent  = android + " Safari/537.36"
	landscapeEnd = "landscape"
)

// device is a screen in CSS pixels. One with a user agent is a touch device.
type device struct {
	names         string
	width, height int
	scale         float64
	agent         string
}

func devices() []device {
	return []device{
		{"iPhone SE", 375, 667, 2, iPhoneAgent},
		{"iPhone 14,iPhone 13,iPhone 12,iPhone 13 Pro,iPhone 12 Pro", 390, 844, 3, iPhoneAgent},
		{"iPhone 15,iPhone 16,iPhone 15 Pro,iPhone 14 Pro,iPhone,phone,mobile", 393, 852, 3, iPhoneAgent},
		{"iPhone 15 Pro Max,iPhone 14 Pro Max,iPhone 15 Plus", 430, 932, 3, iPhoneAgent},
		{"Pixel 5", 393, 851, 2.75, phoneAgent},
		{"Pixel 8,Pixel 7,Pixel,Android", 412, 915, 2.625, phoneAgent},
		{"Galaxy S24,Galaxy S23,Galaxy", 360, 780, 3, phoneAgent},
		{"iPad,tablet", 810, 1080, 2, iPadAgent},
		{"iPad Mini", 768, 1024, 2, iPadAgent},
		{"iPad Pro 11,iPad Pro", 834, 1194, 2, iPadAgent},
		{"Galaxy Tab,Android tablet", 800, 1280, 2, tabletAgent},
		{"Desktop,Desktop Chrome", 1280, 720, 1, ""},
		{"Laptop", 1440, 900, 1, ""},
		{"Desktop HD", 1920, 1080, 1, ""},
	}
}

// findDevice ignores case, spacing and the maker's name; a final "landscape" turns the device.
func findDevice(name string) (*protocol.Emulation, error) {
	if name == "" {
		return nil, nil
	}
	wanted, landscape := strings.CutSuffix(schema.Squash(name), landscapeEnd)
	for _, maker := range []string{"apple", "google", "samsung"} {
		wanted = strings.TrimPrefix(wanted, maker)
	}
	var known []string
	for _, d := range devices() {
		names := strings.Split(d.names, ",")
		for _, other := range names {
			if schema.Squash(other) != wanted {
				continue
			}
			size := protocol.Viewport{Width: d.width, Height: d.height}
			if landscape {
				size = protocol.Viewport{Width: max(d.width, d.height), Height: min(d.width, d.height)}
			}
			return &protocol.Emulation{Viewport: size, Scale: d.scale, Mobile: d.agent != "", UserAgent: d.agent}, nil
		}
		known = append(known, names[0])
	}
	return nil, fault.Errorf(fault.InvalidArgument, "device is not known.").WithHint("%s Or give a viewport.", schema.Suggest(name, known))
}

// CheckDevice refuses a name that tab_open's device does not take.
func CheckDevice(name string) error {
	_, err := findDevice(name)
	return err
}
