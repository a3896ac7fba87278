# SPDX-License-Identifier: BSD-3-Clause
# amp report. Its pages are well-formed XML too, which lets xmllint read them.

# text FILE XPATH
text() {
	xmllint --xpath "string($2)" "$1"
}

finding() {
	text "$1" '//p[@class="finding"]'
}

test_known_answers() {
	local whole

	mixed_trace t 10 ''
	amp report --cache 600 -o page.html t.dat
	# LRU misses every pass. The loop keeps 500 pages at best, which saves 44%.
	assert_match '^With 2.3 MiB of cache for 4.3 MiB .* miss 4[0-4]% less .*: scan loops over 3.9 MiB\.$' \
		"$(finding page.html)"
	assert_match '^1\. scan loop 0000000000000001$' "$(text page.html '//*[@id="context1"]//h3')"
	assert_match '^2\. lookup default' "$(text page.html '//*[@id="context2"]//h3')"
	assert_eq "$(text page.html 'count(//figure/*[local-name()="svg"])')" 3 plots
	whole=$(text page.html //body)
	assert_match '^10 opens' "$whole"
	assert_match '^80.0 KiB written: RAM absorbed 40.0 KiB, 40.0 KiB went to disk' "$whole"
	assert_eq "$(grep -cxE 'LRU|AMP|OPT' <<<"$whole")" 3 curves
	amp genbps t.dat >t.bps
	assert_eq "$(text page.html //pre)" "$(amp policy -o - t.dat t.bps)"
	assert_eq "$(stat -c %a page.html)" 600
}

test_no_gain_is_said() {
	mixed_trace once 1 ''
	amp report --cache 50% -o once.html once
	assert_match 'gain little: almost every miss is the first use' "$(finding once.html)"
	zipf_trace skewed 20000 1000
	amp report --cache 10% -o skewed.html skewed
	assert_fails grep -E 'loops over|\b(nan|inf)\b' skewed.html once.html
	assert_match 'lacks the events for this' "$(text skewed.html //body)"
}

test_names_stay_text() {
	mixed_trace t 3 $'</pre></td><script>x</script><img src="a">&\'\n\033\xff'
	amp report -o '<b>.html' t.dat
	assert_eq "$(text '<b>.html' 'count(//script | //img | //@src | //@href[not(starts-with(., "#"))])')" 0
	assert_match '^scan</pre></td><script>' "$(text '<b>.html' //li)"
	assert_match '^/data/scan</pre></td><script>' "$(text '<b>.html' '//td[4]')"
}

test_a_long_trace_gives_a_small_page() {
	mixed_trace t 300 "$(printf '%03000d' 0)"
	amp report -o page.html t.dat
	assert_le "$(stat -c %s page.html)" 100000
	assert_match 'Its first 12 passes' "$(text page.html '//*[@id="context1"]')"
}

test_refusals_lose_nothing() {
	mixed_trace empty 0 ''
	mixed_trace t 1 ''
	echo older >page.html
	assert_match 'is empty' "$(assert_fails amp report -o page.html empty 2>&1)"
	assert_match 'not an AMP trace' "$(assert_fails amp report -o other.html page.html 2>&1)"
	assert_match 'part of the trace' "$(assert_fails amp report -o t.bt t.dat 2>&1)"
	assert_match 'name the page' "$(assert_fails amp report t.dat 2>&1)"
	assert_eq "$(<page.html)" older
}

test_the_example_trace() {
	amp report -o page.html "$REPO/Documentation/example/glimpse.dat"
	assert_match 'glimpseindex makes a single pass' "$(finding page.html)"
	assert_match '^[0-9]+\. any program ' "$(text page.html //body)"
	assert_match '/scratch/index/' "$(text page.html //body)"
}
