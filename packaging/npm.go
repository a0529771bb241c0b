package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// npm gets a launcher, which depends on a package for each platform and finds the one that npm chose.
// None has an install script.

//go:embed launcher.js
var launcher []byte

type manifest map[string]any

func (t target) npmArch() string { return strings.Replace(t.arch, "amd64", "x64", 1) }

func (t target) npmName() string { return "tabrein-" + t.os + "-" + t.npmArch() }

// npmVersion has no build metadata, which npm would drop.
func npmVersion(version string) string {
	number, isNumbered := strings.CutPrefix(version, "v")
	if !isNumbered {
		return "0.0.0-" + version
	}
	return strings.Replace(number, "+", "-", 1)
}

func (r release) addPlatformPackage(products map[string][]byte) error {
	return r.addNPM(products, manifest{
		"name": r.npmName(), "description": "Tabrein's binary for " + r.String() + ".",
		"os": []string{r.os}, "cpu": []string{r.npmArch()}, "preferUnplugged": true,
	}, file{"bin/tabrein", r.binary, true}, r.copyright("LICENSE"))
}

func (r release) addLauncherPackage(products map[string][]byte, targets []target) error {
	platforms := map[string]string{}
	for _, t := range targets {
		platforms[t.npmName()] = npmVersion(r.version)
	}
	return r.addNPM(products, manifest{
		"name": "tabrein", "description": "A real Chromium for coding agents, over MCP, that is safe to leave unattended.",
		"bin": map[string]string{"tabrein": "bin/tabrein.js"}, "engines": map[string]string{"node": ">=18"},
		"optionalDependencies": platforms,
	}, append(slices.Clone(r.manual), file{"bin/tabrein.js", launcher, true})...)
}

func (r release) addNPM(products map[string][]byte, m manifest, files ...file) error {
	maps.Copy(m, manifest{"version": npmVersion(r.version), "license": "MIT"})
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	files = append(files, file{name: "package.json", data: append(text, '\n')})
	products[fmt.Sprintf("%s-%s.tgz", m["name"], m["version"])], err = tarball(under("package/", files), r.date)
	return err
}
