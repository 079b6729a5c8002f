package evaluate

import (
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// visitor points, clicks and drags on the first timeline, and leaves what it saw in the page.
const visitor = `<script>
const canvas = document.querySelector("canvas");
canvas.scrollIntoView();
const box = canvas.getBoundingClientRect();
const x = (share) => 40 + share * (box.width - 40);
const send = (type, share) => canvas.dispatchEvent(new PointerEvent(type, {clientX: box.left + x(share), clientY: box.top + 10}));
const point = (share) => (send("pointermove", share), tip.hidden ? "nothing" : tip.innerText);
const pixel = (share) => canvas.getContext("2d").getImageData(x(share), 10, 1, 1).data.slice(0, 3).join();
const seen = {first: point(0.25), second: point(0.53), idle: point(0.7), colour: pixel(0.25)};
send("pointerdown", 0.9), send("pointerup", 0.9);
seen.dimmed = String(pixel(0.25) !== seen.colour);
send("pointerdown", 0.8), send("pointermove", 0.9), send("pointerup", 0.99);
seen.zoomed = point(0.25);
document.getElementById("reset").click();
seen.reset = String(point(0.25) === seen.first && pixel(0.25) === seen.colour);
for (const tag of ["canvas", "svg", "img", "script"]) seen[tag] = String(document.querySelectorAll(tag).length);
seen.title = document.title;
seen.command = document.getElementById("command").textContent;
document.body.innerHTML = "<pre></pre>";
document.body.firstChild.textContent = JSON.stringify(seen);
</script>`

func TestThePageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium on the PATH, and takes a few seconds")
	}
	path := filepath.Join(t.TempDir(), "page.html")
	run(t, Request{Spec: smallSpec(t), Policies: []string{"fifo", "fair"}, Report: path, Args: []string{hostileName}})
	require.NoError(t, os.WriteFile(path, []byte(read(t, path)+visitor), 0o644))

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=1200,800", "--dump-dom", path,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, args...).Output()
	require.NoError(t, err)
	found := regexp.MustCompile(`<pre>(\{.*)</pre>`).FindSubmatch(dom)
	require.NotNil(t, found, "a script of the page failed")
	var seen map[string]string
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &seen))
	require.Equal(t, map[string]string{
		"first":  "job 0: " + hostileName + "\nstage 0: <b>scan</b>\nexecutor 0, from 0.000 to 8.000 s",
		"second": "job 1: =1+1\nstage 0\nexecutor 0, from 8.000 to 9.000 s",
		"zoomed": "job 2: plain, too\nstage 0\nexecutor 0, from 12.000 to 16.000 s",
		"idle":   "nothing", "colour": "61,127,209", "dimmed": "true", "reset": "true",
		"canvas": "2", "svg": "7", "img": "0", "script": "2",
		"title": "dagym: policies on the spark model", "command": "evaluate '" + hostileName + "'",
	}, seen)
}
