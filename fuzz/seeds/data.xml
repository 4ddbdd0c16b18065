<?xml version="1.0" standalone="yes"?>
<!DOCTYPE a [<!ENTITY b "c"><!-- d -->]>
<a e='"'>f<!-- g -->h&b;<![CDATA[<]]><i/><?j k?></a>
