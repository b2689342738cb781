# Fills in a template from the program's own help, so that nothing shipped drifts from it.
# Usage: hotkeyd --help | awk -v version=V -v program=PATH -f from_help.awk - TEMPLATE

function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  return "\\&" text
}

function add(field, text) { fields[field] = fields[field] text }

# Adds the setting to the configuration, commented out, with its default where it has one.
function add_setting(entry,    name, value) {
  name = substr(option[entry], 3)
  if (name ~ /^(help|version|config|duration|json|html)$/) return
  value = argument[entry] == "" ? "false" : "<" argument[entry] ">"
  # A budget's default grows with the number of servers, so writing it down would change it.
  if (name !~ /^max-(cpu|memory)$/ && match(meaning[entry], /\(default [^ ),]+\)/))
    value = substr(meaning[entry], RSTART + 9, RLENGTH - 10)
  else if (match(meaning[entry], /[a-z]+ \(default\)/))
    value = substr(meaning[entry], RSTART, RLENGTH - 10)
  if (section[entry] != settings_section) add("SETTINGS", "\n## " section[entry] "\n")
  settings_section = section[entry]
  add("SETTINGS", "\n# " meaning[entry] "\n#" name " = " value "\n")
}

function add_option(entry) {
  if (section[entry] != manual_section && section[entry] != "Options")
    add("MANUAL_OPTIONS", ".SS " roff(section[entry]) "\n")
  manual_section = section[entry]
  add("MANUAL_OPTIONS", ".TP\n\\fB" roff(spellings[entry]) "\\fR \\fI" roff(argument[entry]) \
      "\\fR\n" roff(meaning[entry]) "\n")
  add("OPTIONS", " " option[entry])
  if (argument[entry] ~ /^(FILE|DIR)$/) add("PATH_OPTIONS", " " option[entry])
  else if (argument[entry] != "") add("VALUE_OPTIONS", " " option[entry])
  if (section[entry] !~ /^With /) add_setting(entry)
}

function read_help(line, subcommand,    head, words) {
  if (line ~ /^[A-Z].*:$/) {
    heading = substr(line, 1, length(line) - 1)
  } else if (line ~ /^  -/ || (heading == "Subcommands" && line ~ /^  [a-z]/)) {
    line = head = substr(line, 3)
    sub(/  .*/, "", head)
    line = substr(line, length(head) + 1)
    sub(/^ +/, "", line)
    split(head, words, " ")
    continued = !(words[1] in seen)
    if (!continued) return
    seen[words[1]]
    spellings[++entries] = option[entries] = words[1]
    sub(/.*,/, "", option[entries])
    argument[entries] = words[2]
    meaning[entries] = line
    section[entries] = subcommand == "" ? heading : "With " subcommand
  } else if (continued && sub(/^        +/, "", line)) {
    meaning[entries] = meaning[entries] (meaning[entries] == "" ? "" : " ") line
  } else {
    continued = 0
  }
}

function make_fields(    entry, command, line) {
  for (entry = 1; entry <= entries; entry++) {
    if (section[entry] != "Subcommands") {
      add_option(entry)
      continue
    }
    add("COMMANDS", " " option[entry])
    add("MANUAL_COMMANDS", ".TP\n.B " option[entry] "\n" roff(meaning[entry]) "\n")
    command = "'" program "' " option[entry] " --help"
    while ((command | getline line) > 0) read_help(line, option[entry])
    close(command)
  }
  fields["VERSION"] = version
}

NR == FNR { read_help($0, ""); next }
FNR == 1 { make_fields() }
match($0, /@[A-Z_]+@/) {
  text = fields[substr($0, RSTART + 1, RLENGTH - 2)]
  sub(/\n$/, "", text)
  $0 = substr($0, 1, RSTART - 1) text substr($0, RSTART + RLENGTH)
}
{ print }
