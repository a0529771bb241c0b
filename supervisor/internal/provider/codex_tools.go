package provider

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// testedCodex is the version that the flags, settings and events here were checked against.
const testedCodex = "0.177.3"

// No one switch turns Codex's own tools off. They come from settings, from features and from each
// model's entry in its catalog.

// codexSettings also keep this machine's paths and projects out of the prompt.
func codexSettings() []string {
	return []string{
		`approval_policy="never"`, `web_search="disabled"`, "agents.enabled=false",
		"tools.update_plan.enabled=false", "tools.experimental_request_user_input.enabled=false",
		"skills.include_instructions=false", "skills.bundled.enabled=false",
		"include_environment_context=false", "include_permissions_instructions=false",
		"project_doc_max_bytes=0", "project_root_markers=[]", "analytics.enabled=false",
	}
}

// codexFeatures give the model a tool, start other programs, or keep a failed turn alive.
func codexFeatures() []string {
	return []string{
		"shell_tool", "unified_exec", "shell_snapshot", "code_mode_host", "view_image", "image_generation",
		"apps", "plugins", "remote_plugin", "hooks", "browser_use", "browser_use_external", "computer_use",
		"multi_agent", "multi_agent_v2", "goals", "memories", "sleep_tool", "tool_suggest",
		"skill_mcp_dependency_install", "workspace_dependencies", "daemon_auto_start", "unbounded_connection_retries",
		"incremental_tools", // without tools, it sends the instructions twice
	}
}

// codexBuild is what has to be turned off in the Codex that is installed.
type codexBuild struct {
	features []string // only those it knows: it refuses any other name
	models   []byte   // its catalog, without tools
}

// build asks Codex, once.
func (c *codex) build(ctx context.Context, dir string) (*codexBuild, Usage, error) {
	if known := c.known.Load(); known != nil {
		return known, Usage{}, nil
	}
	var build codexBuild
	var catalog []byte
	ended, err := c.run(ctx, dir, []string{"features", "list"}, nil, func(line []byte) error {
		if name, _, _ := strings.Cut(string(line), " "); slices.Contains(codexFeatures(), name) {
			build.features = append(build.features, name)
		}
		return nil
	})
	if err == nil && ended.succeeded() {
		ended, err = c.run(ctx, dir, []string{"debug", "models", "--bundled"}, nil, func(line []byte) error {
			catalog = append(catalog, line...)
			return nil
		})
	}
	if err != nil {
		return nil, Usage{Process: ended}, err
	}
	if build.models = withoutTools(catalog); !ended.succeeded() || build.models == nil || !slices.Contains(build.features, "shell_tool") {
		return nil, Usage{Process: ended},
			failed("Codex did not list its features and models, so its own tools cannot be turned off. It %s.", ended).
				WithHint("Check that `codex features list` works. Tabrein was tested with Codex %s.", testedCodex)
	}
	c.known.Store(&build)
	return &build, Usage{}, nil
}

// withoutTools returns nil for anything but a catalog.
func withoutTools(catalog []byte) []byte {
	var parsed struct {
		Models []map[string]json.RawMessage `json:"models"`
	}
	if json.Unmarshal(catalog, &parsed) != nil || len(parsed.Models) == 0 {
		return nil
	}
	for _, model := range parsed.Models {
		if model == nil {
			return nil
		}
		delete(model, "apply_patch_tool_type")
		delete(model, "tool_mode")
		delete(model, "multi_agent_version")
		model["experimental_supported_tools"] = json.RawMessage("[]")
	}
	return encode(parsed)
}
