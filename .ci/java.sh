# shellcheck shell=bash
# The steps of the Spark plug-in. Its jar is built against Spark 3.5 and then run on Spark 4, so that
# one build covers both ends of the range.

oldest_spark=3.5.10
newest_spark=4.3.0
formatter_version=1.28.0
spark_home=$cache/pyspark-$newest_spark/pyspark
formatter=$cache/google-java-format-$formatter_version-all-deps.jar
plugin_jar=$scratch/dagym-spark.jar
# Short runs of a JVM are over before its optimising compiler pays.
quick_java=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

provide_java() {
	has javac && has mvn && return
	local as_root=()
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -qq --no-install-recommends default-jdk-headless maven >/dev/null
}

provide_formatter() {
	[[ -e $formatter ]] && return
	MAVEN_OPTS=${quick_java[*]} mvn --quiet --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
		-Dartifact="com.google.googlejavaformat:google-java-format:$formatter_version:jar:all-deps" -DoutputDirectory="$cache"
}

provide_jar() {
	[[ -e $plugin_jar ]] && return
	local built
	built=$(MAVEN_OPTS=${quick_java[*]} spark-plugin/build "$oldest_spark" | tail -1)
	cp "$built" "$plugin_jar"
}

# PySpark's package is a whole Spark distribution.
provide_spark() {
	[[ -e $spark_home/complete ]] && return
	rm -rf "${spark_home%/*}"
	python3 -m pip install --quiet --no-compile --no-deps --no-cache-dir --target "${spark_home%/*}" "pyspark==$newest_spark"
	touch "$spark_home/complete"
}

# The compiler's own lint is part of the build, where any warning is an error.
step_java() {
	need java jar formatter
	git ls-files -z 'spark-plugin/*.java' | xargs -0 java "${quick_java[@]}" -jar "$formatter" --dry-run --set-exit-if-changed
	if jar tf "$plugin_jar" | grep -Ev '^(META-INF/.*|io/|io/github/|io/github/dagym/.*)$'; then
		echo "the jar has files outside its own package, which could clash with Spark's"
		return 1
	fi
}

step_spark() {
	need java jar spark
	if ! SPARK_HOME=$spark_home DAGYM_JAR=$plugin_jar spark-plugin/submit Tests -- order 2>"$scratch/spark-driver.log"; then
		grep -v ' INFO ' "$scratch/spark-driver.log" | tail -50
		return 1
	fi
}
