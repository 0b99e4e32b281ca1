# Copies the page, with the text of each style sheet and script in place of the line that names it.
function embed(element, name,    path, line, status) {
    path = FILENAME
    sub(/[^\/]*$/, name, path)
    print "<" element ">"
    while ((status = (getline line < path)) > 0)
        print line
    if (status < 0) {
        print "cannot read " path > "/dev/stderr"
        exit 1
    }
    print "</" element ">"
}

BEGIN { FS = "\"" }
/<link rel="stylesheet" href=/ { embed("style", $4); next }
/<script src=/ { embed("script", $2); next }
{ print }
