# SPDX-License-Identifier: BSD-3-Clause
# amp sim says what it takes each column for, and guesses at none.

# shellcheck source=../support/sim.sh
. "$REPO/tools/tests/support/sim.sh"

rows() {
	printf '%s\n' "$@"
}

test_roles_and_ignored_columns_are_named() {
	warns 'reading csv with the columns key=key,op=op,repeats=op_count; ignoring size,key_size$' \
		'csv 14 3' "$samples/keys.meta.csv"
	warns 'reading msr with the columns offset=5,size=6,host=2,volume=3,op=4,time_ns=1; ignoring 7$' \
		'msr 1 1' <(rows 1,web,0,Read,0,512,9)
	warns 'columns page=2; ignoring 1,3$' 'csv 1 1' --columns page=2 <(rows 1,2,3)
}

test_a_column_that_could_change_the_result_is_refused() {
	rows time,tenant,key,times 1,a,k,5 2,b,k,1 >unknown
	refuses "no clear role.*--columns 'ignore=tenant,ignore=times'" unknown
	refuses "--columns 'ignore=times'" --columns volume=tenant unknown
	assert_eq "$(shape --columns volume=tenant,repeats=times unknown)" 'csv 6 2'
	assert_eq "$(shape --columns ignore=tenant,ignore=4 unknown)" 'csv 2 1'
	warns 'ignoring time,tenant,times$' 'csv 2 1' --columns key=key unknown
	refuses "'ignore=command,ignore=hits'" <(rows key,command,hits 1,DELETE,5)
	assert_eq "$(shape <(rows ',Time (s),page,latency_us,Notes' 0,1.5,7,30,x))" 'csv 1 1'
}

test_a_role_that_would_be_a_guess_is_refused() {
	rows block,bytes 8,8192 >block
	refuses "beside page=block, .*'ignore=bytes'" block
	assert_eq "$(accesses --columns sector=block block)" '0:1 0:2'
	rows block_id,offset,size 1,0,1 2,0,1 >blocks
	refuses "'ignore=block_id'" blocks
	assert_eq "$(accesses --columns file=block_id blocks)" '0:0 1:0'
	refuses "'ignore=obj_id'" <(rows obj_id,offset,size 1,0,1)
	rows device,disk,page a,x,1 b,x,1 >twice
	refuses "'ignore=device'" twice
	assert_eq "$(accesses --columns volume=device twice)" '0:1 1:1'
	refuses "'ignore=2'" <(rows page,page 1,2)
}

test_the_user_says_which_digit_reads() {
	rows page,op 1,0 2,1 >digits
	refuses "line 2: the op '0' is not clear.*read=0 or read=1" digits
	assert_eq "$(accesses --columns read=0 digits)" '0:1 0:2w'
	assert_eq "$(accesses --columns read=1 digits)" '0:1w 0:2'
	refuses 'takes read=0 or read=1' --columns read=2 digits
}

test_rows_that_only_resemble_a_format_ask_for_it() {
	refuses 'it may be arc' <(rows '1 70 4096 3' '2 71 512 9' '3 70 4096 3')
	refuses 'it may be spc' <(rows {1,2,3}',4096,512,R,0.'{9,2})
	refuses 'it may be spc' <(rows when,where,long,how,took 1,4096,512,R,0.1)
	refuses 'it may be fio-log' <(rows 1,7,0,4096,8192,0)
}

test_metas_keys() {
	assert_eq "$(shape <(rows key,op,size,op_count,key_size 5001,GET,120,10,40))" 'csv 10 1'
	warns 'skipped 1 request that neither' 'csv 12 3' --reads-only "$samples/keys.meta.csv"
	rows op_time,key,key_size,op,op_count,size,cache_hits,ttl,usecase,sub_usecase \
		50,a,20,GET,700,0,0,0,1,2 52,a,20,SET_LEASE,1,9,0,60,1,2 52,b,20,GET,0,9,0,0,1,2 >later
	assert_eq "$(shape later)" 'csv 701 1'
	assert_eq "$(last_time later)" 2000000000
	refuses 'line 2: 99999999999 repeats are over the limit' <(rows key,op_count a,99999999999)
}

test_metas_blocks_are_files() {
	assert_eq "$(accesses "$samples/blocks.meta.csv")" '0:0 0:1 1:0w 2:0 0:1 0:2 0:1 0:2'
	{
		head -n 1 "$samples/blocks.meta.csv"
		seq -f '1,%.0f,40,8192,0,4,1,getChunkData.Permanent,1,900,3' 50
	} >distinct
	assert_eq "$(amp sim -lru -sizes 100% --csv distinct | tail -n 1)" lru,100,100,100,1.000000
}

test_twitters_keys() {
	assert_eq "$(accesses "$samples/keys.twitter.csv")" '0:0 0:1w 0:0 0:2w'
	assert_eq "$(shape "$samples/keys.twitter.csv")" 'twitter 4 3'
	assert_eq "$(accesses <(rows '# time, object, size, next_access_vtime' \
		'0, 18000000000000000001, 700, 3' '0, 18000000000000000002, 90, -1' \
		'1, 18000000000000000001, 700, -1'))" '0:0 0:1 0:0'
}
